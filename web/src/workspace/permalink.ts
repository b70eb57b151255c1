/** A workspace as a URL fragment: `#v`, its version, a dot and its JSON, zlib-compressed, in base64url. */
import { Base64 } from "js-base64";
import {
  FORMAT_VERSION,
  parseWorkspace,
  refuseNewer,
  serializeWorkspace,
  UnreadableError,
  type Workspace,
} from "./format.ts";

/** The longest link that chat tools and issue trackers carry reliably. */
export const CHAT_LINK_LENGTH = 8_000;
/** Browsers refuse an address of more than about 2 MiB, and Firefox one of more than 1 MiB. */
const BROWSER_LINK_LENGTH = 1_000_000;
const INFLATED_MIB = 32;
const INFLATED_BYTES = INFLATED_MIB * 2 ** 20;
/** Deflate expands about a thousandfold at most, so a slice of this size cannot overshoot the limit by much. */
const SLICE_BYTES = 4096;

/** The fragment, with its `#`, or null when no link can hold this workspace. */
export async function encodeFragment(workspace: Workspace): Promise<string | null> {
  const json = new Blob([serializeWorkspace(workspace)]);
  if (json.size > INFLATED_BYTES) return null;
  const compressed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const fragment = `#v${FORMAT_VERSION}.${Base64.fromUint8Array(new Uint8Array(compressed), true)}`;
  return fragment.length > BROWSER_LINK_LENGTH ? null : fragment;
}

export async function decodeFragment(fragment: string): Promise<Workspace> {
  // Unanchored at the end: a sentence's full stop or bracket is often pasted along with a link.
  const [, version, payload = ""] = /^#v(\d+)\.?([\w-]*)/.exec(fragment) ?? [];
  if (!version) throw new UnreadableError("does not hold a spvlab workspace.");
  refuseNewer(Number(version));
  const json = await inflate(payload).catch((error: unknown) => {
    throw error instanceof UnreadableError ? error : new UnreadableError("is cut off or damaged. Ask for it again.");
  });
  return parseWorkspace(json);
}

async function inflate(payload: string): Promise<string> {
  const compressed = Base64.toUint8Array(payload);
  let read = 0;
  const slices = new ReadableStream<BufferSource>({
    pull(stream) {
      if (read < compressed.length) stream.enqueue(compressed.slice(read, read + SLICE_BYTES));
      else stream.close();
      read += SLICE_BYTES;
    },
  });
  let written = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      written += chunk.length;
      if (written > INFLATED_BYTES) throw new UnreadableError(`inflates past the limit of ${INFLATED_MIB} MiB.`);
      stream.enqueue(chunk);
    },
  });
  const inflated = slices.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
  let json = "";
  const decoder = new TextDecoder();
  // `Response.text()` would hide which error ended the stream.
  await inflated.pipeTo(
    new WritableStream({ write: (chunk) => void (json += decoder.decode(chunk, { stream: true })) }),
  );
  return json;
}
