/** Names at the end of a source line the rules that rewrote it. */
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import type { LineRemarks } from "../engine/remarks.ts";

class Chip extends WidgetType {
  readonly label: string;
  readonly title: string;
  readonly fired: boolean;

  constructor({ line, remarks }: LineRemarks) {
    super();
    const rules = [...new Set(remarks.map(({ rule }) => rule))];
    this.label = rules[0] + (rules.length > 1 ? ` +${rules.length - 1}` : "");
    this.fired = remarks[0].fired;
    const sentences = remarks.map(
      ({ rule, fired, message }) => `line ${line}: ${rule}${fired ? "" : " did not fire"}: ${message}`,
    );
    this.title = [...new Set(sentences)].join("\n");
  }

  override eq({ title }: Chip): boolean {
    return title === this.title;
  }

  /** The style sheet shows the label, so that it is no part of the editor's text to a search or a screen reader. */
  toDOM(): HTMLElement {
    const chip = document.createElement("span");
    chip.dataset.label = this.label;
    return Object.assign(chip, { title: this.title, className: `cm-remark ${this.fired ? "fired" : "missed"}` });
  }

  override ignoreEvent(): boolean {
    return false;
  }
}

export const setLineRemarks = StateEffect.define<LineRemarks[]>();

export const lineRemarks = StateField.define({
  create: () => Decoration.none,
  update(chips, { changes, effects, newDoc }) {
    const lines = effects.findLast((each) => each.is(setLineRemarks))?.value as LineRemarks[] | undefined;
    if (!lines) return chips.map(changes);
    const chip = (each: LineRemarks) =>
      Decoration.widget({ widget: new Chip(each), side: 1 }).range(newDoc.line(each.line).to);
    return Decoration.set(lines.filter(({ line }) => line >= 1 && line <= newDoc.lines).map(chip), true);
  },
  provide: (field) => EditorView.decorations.from(field),
});
