import { FileUp } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { openFile } from "../state/opening.ts";
import { notify } from "../state/notices.ts";

/** Takes a file that is dropped anywhere on the page. */
export function DropZone() {
  const [depth, setDepth] = useState(0);
  useLayoutEffect(() => {
    const controller = new AbortController();
    const onFiles = (type: "dragenter" | "dragover" | "dragleave" | "drop", handle?: (files: FileList) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        // Otherwise the browser would leave for the file, or the editor would insert it.
        event.preventDefault();
        event.stopPropagation();
        handle?.(event.dataTransfer.files);
      };
      addEventListener(type, listener, { capture: true, signal: controller.signal });
    };
    onFiles("dragenter", () => setDepth((entered) => entered + 1));
    onFiles("dragleave", () => setDepth((entered) => Math.max(0, entered - 1)));
    onFiles("dragover");
    onFiles("drop", ([file, ...others]) => {
      setDepth(0);
      if (others.length > 0) notify("info", `The page holds one module at a time: opening “${file.name}”.`);
      if (file) void openFile(file);
    });
    return () => controller.abort();
  }, []);

  if (depth === 0) return null;
  return (
    <div class="drop-zone">
      <FileUp />
      <strong>Drop GLSL, WGSL, SPIR-V or a workspace</strong>
      It stays on this computer.
    </div>
  );
}
