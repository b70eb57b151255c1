import { Dialog } from "../ui/overlays.tsx";

const onMac = /Mac|iPhone|iPad/.test(navigator.userAgent);
const MOD = onMac ? "⌘" : "Ctrl";

const KEYS: Record<string, [keys: string[], action: string][]> = {
  Editor: [
    [["Ctrl Space"], "Complete an opcode, operand or id"],
    [["Tab"], "Take the first completion, or the one chosen with ↑ and ↓"],
    [["F12", `${MOD} B`, `${MOD} click`], "Go to the definition"],
    [["F8"], "Go to the next problem"],
    [[`${MOD} F`], "Search and replace"],
    [[`${MOD} /`], "Comment lines out or in"],
    [onMac ? ["⌘ Alt [", "⌘ Alt ]"] : ["Ctrl Shift [", "Ctrl Shift ]"], "Fold or unfold the function"],
  ],
  Result: [
    [["↑", "↓"], "Step through passes, instructions or blocks"],
    [["Shift ↑", "Shift ↓"], "Step to the next pass that changed something"],
    [["Enter"], "Open a folded stretch"],
    [["Esc"], "Close the instruction's history"],
  ],
};

export function KeysDialog({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      {() =>
        Object.entries(KEYS).map(([area, bindings]) => (
          <section key={area}>
            <h3>{area}</h3>
            <dl class="keys">
              {bindings.map(([keys, action]) => (
                <div key={action}>
                  <dt>{action}</dt>
                  <dd>
                    {keys.map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))
      }
    </Dialog>
  );
}
