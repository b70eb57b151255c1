/** Keeps one release of the page for use offline. */
declare const self: ServiceWorkerGlobalScope;
/** Filled in by the build: see `offline` in vite.config.ts. */
declare const RELEASE: { id: string; files: string[] };

/** How long a visit waits for the network before it settles for the cached page. */
const NETWORK_PATIENCE_MS = 3000;

// Several copies of the page may share an origin, each in its own folder.
const cachePrefix = `spvlab ${self.registration.scope} `;
const cacheName = cachePrefix + RELEASE.id;

/** The files of a compiler have its name in theirs. */
const COMPILERS = ["glslang", "naga"];
const compilerOf = (file: string) => COMPILERS.find((name) => file.slice(file.lastIndexOf("/")).includes(name));

const cached = (request: RequestInfo) => caches.match(request, { cacheName, ignoreVary: true });
const olderCaches = async () =>
  (await caches.keys()).filter((name) => name.startsWith(cachePrefix) && name !== cacheName);

async function keep(compiler: string): Promise<void> {
  const files = RELEASE.files.filter((file) => compilerOf(file) === compiler);
  if (!(await cached(files[0]))) await (await caches.open(cacheName)).addAll(files);
}

/** Those that the user has had stay usable offline after a release. */
async function compilersInUse(): Promise<Set<string | undefined>> {
  const requests = await Promise.all((await olderCaches()).map(async (name) => (await caches.open(name)).keys()));
  return new Set(requests.flat().map(({ url }) => compilerOf(url)));
}

async function install(): Promise<void> {
  const cache = await caches.open(cacheName);
  // The names of assets hold their hashes, so only the page itself can be stale in the browser's cache.
  const response = await fetch("index.html", { cache: "no-cache" });
  if (!response.ok) throw new Error(`index.html: ${response.status}`);
  const wanted = (await compilersInUse()).add(undefined);
  await cache.addAll(RELEASE.files.filter((file) => wanted.has(compilerOf(file))));
  // Some hosts redirect it to its folder, and browsers refuse a redirected response for a visit. A copy is not one.
  await cache.put("index.html", new Response(response.body, response));
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  await Promise.all((await olderCaches()).map((name) => caches.delete(name)));
  await self.clients.claim();
  for (const client of await self.clients.matchAll()) client.postMessage("activated");
}

/** The network comes first, so that a new release shows on the very next visit. */
async function page(request: Request): Promise<Response> {
  const fresh = fetch(request, { cache: "no-cache" }).catch(() => undefined);
  const patience = new Promise<undefined>((resolve) => setTimeout(resolve, NETWORK_PATIENCE_MS));
  const response = await Promise.race([fresh, patience]);
  if (response && response.status < 500) return response;
  return (await cached("index.html")) ?? (await fresh) ?? Response.error();
}

async function asset(request: Request): Promise<Response> {
  return (await cached(request)) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", (event) => event.waitUntil(keep(event.data)));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = new URL(request.url).pathname.slice(new URL(self.registration.scope).pathname.length);
  if (request.mode === "navigate" && (path === "" || path === "index.html")) event.respondWith(page(request));
  else if (RELEASE.files.includes(path)) event.respondWith(asset(request));
});

export {};
