import { EDITOR_SHARE, editorShare } from "../state/preferences.ts";
import { step } from "../ui/keys.ts";

const { min, max } = EDITOR_SHARE;

function resize(percent: number | undefined): void {
  if (percent !== undefined) editorShare.value = Math.max(min, Math.min(max, percent));
}

export function Splitter() {
  return (
    <div
      class="splitter"
      role="separator"
      aria-label="Width of the input"
      aria-orientation="vertical"
      aria-valuemin={min}
      aria-valuemax={max}
      aria-valuenow={Math.round(editorShare.value)}
      tabIndex={0}
      onKeyDown={(event) => resize(step(event, editorShare.value, 100))}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resize((clientX / innerWidth) * 100);
      }}
    />
  );
}
