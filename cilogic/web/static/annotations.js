// What the checker said, shown in the editor: a mark beside each line, and a note under each bad one.

import { Decoration, EditorView, GutterMarker, RangeSet, StateEffect, StateField, WidgetType, gutter } from "./codemirror.js";
import { button, element, sentence } from "./dom.js";

export const MARKS = {
  proved: ["✓", "complete, and checked"],
  accepted: ["✓", "this step is accepted"],
  rejected: ["✗", "rejected"],
  gap: ["?", "still open"],
  unchecked: ["–", "not checked, because of a line that it cites"],
  pending: ["…", "the prover is at work"],
};

class StatusSymbol extends GutterMarker {
  constructor(status) {
    super();
    this.status = status;
  }

  toDOM() {
    const [symbol, title] = MARKS[this.status];
    return element("span", { className: `mark ${this.status}`, title }, symbol);
  }
}
const markers = Object.fromEntries(Object.keys(MARKS).map((status) => [status, new StatusSymbol(status)]));

class Note extends WidgetType {
  constructor(note, doc) {
    super();
    Object.assign(this, { note, doc });
  }

  eq(other) {
    return JSON.stringify(this.note) === JSON.stringify(other.note) && (!this.note.fix || this.doc === other.doc);
  }

  toDOM(view) {
    const { file, line, message, hint, feedback, model, fix, open } = this.note;
    const lines = [...(feedback?.insert ?? []), ...(model ?? [])];
    const box = element(
      "div",
      { className: `note${open ? " open" : ""}${fix && !feedback ? " brief" : ""}` },
      !(open && feedback) && sentence("message", file ? `in ${file}, line ${line}: ${message}` : message),
      hint && sentence("hint", hint),
      feedback && sentence("feedback", feedback.text),
      lines.length && element("pre", {}, lines.join("\n")),
      fix && button(fix.label.replaceAll("`", ""), () => this.apply(view), { disabled: !this.doc }),
    );
    return element("div", { className: "note-row" }, box);
  }

  apply(view) {
    const { doc } = view.state;
    const { first, last, text } = this.note.fix;
    if (doc !== this.doc) return; // it was worked out for another text
    const [from, to] = [doc.line(first).from, doc.line(last).to];
    // A gap that it leaves is selected, so that what is typed next fills it.
    const gap = text.search(/(?<=\bby )\?/);
    const selection = gap < 0 ? { anchor: from + text.length } : { anchor: from + gap, head: from + gap + 1 };
    view.dispatch({ changes: { from, to, insert: text }, selection, scrollIntoView: true });
    view.focus();
  }
}

const replace = StateEffect.define();
const field = StateField.define({
  create: () => ({ marks: RangeSet.empty, notes: Decoration.none }),
  update: ({ marks, notes }, { effects, changes }) =>
    effects.find((effect) => effect.is(replace))?.value ?? { marks: marks.map(changes), notes: notes.map(changes) },
  provide: (self) => EditorView.decorations.from(self, (value) => value.notes),
});

export const annotations = [
  field,
  gutter({ class: "marks", markers: (view) => view.state.field(field).marks }),
];

// The checker counts code points from 1, and the editor counts UTF-16 units.
export const positionOf = (line, column) => line.from + Array.from(line.text).slice(0, column - 1).join("").length;

function underline(line, { column, length }) {
  const [from, to] = [positionOf(line, column), positionOf(line, column + (length || 1))];
  return from < to ? [Decoration.mark({ class: "culprit" }).range(from, to)] : [];
}

// It hangs above the next line. Hung from the end of its own, it makes a key typed there swallow the line break.
function under(line, doc, widget) {
  const [side, position] = line.to < doc.length ? [-1, line.to + 1] : [1, line.to];
  return Decoration.widget({ widget, block: true, side }).range(position);
}

// A note that is `stale` was worked out for an earlier text: it is still shown, but cannot be applied.
export function annotate(view, marks, notes) {
  const { doc } = view.state;
  const lineAt = (number) => doc.line(Math.min(number, doc.lines));
  const decorations = notes.flatMap((note) => [
    ...(note.column && !note.file && !note.open ? underline(lineAt(note.line), note) : []),
    under(lineAt(note.last), doc, new Note(note, note.stale ? null : doc)),
  ]);
  const ranges = marks.map(({ first, status }) => markers[status].range(lineAt(first).from));
  view.dispatch({ effects: replace.of({ marks: RangeSet.of(ranges, true), notes: Decoration.set(decorations, true) }) });
}
