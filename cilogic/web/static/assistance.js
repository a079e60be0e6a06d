// Completion and tooltips. Python says what they are, as it does for other editors.

import {
  acceptCompletion, autocompletion, hoverTooltip, indentWithTab, keymap, moveCompletionSelection, selectedCompletion,
} from "./codemirror.js";
import { element } from "./dom.js";
import { positionOf } from "./annotations.js";
import { call } from "./requests.js";

// Tab takes the first completion, or indents. To leave the editor by keyboard, press Escape and then Tab.
const complete = (view) =>
  selectedCompletion(view.state) ? acceptCompletion(view) : moveCompletionSelection(true)(view) && acceptCompletion(view);

// `fields()` gives the text, and the name of its sheet.
export function assistance(fields) {
  const ask = async (job, { doc }, position, signal) => {
    const line = doc.lineAt(position);
    const column = Array.from(line.text.slice(0, position - line.from)).length + 1;
    return [line, await call(job, { ...fields(), line: String(line.number), column: String(column) }, signal)];
  };
  // Each waits for the one before, so that requests do not pile up in front of the marks while those are slow.
  let asking = Promise.resolve();

  async function completions(context) {
    if (!context.explicit && !context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*|[\p{L}\p{N}_"]=/u)) return null;
    // Unless the next key ends this question, an empty answer to it would leave the later ones unasked.
    context.addEventListener("abort", () => {}, { onDocChange: true });
    asking = asking.then(() => (context.aborted ? [null, {}] : ask("complete", context.state, context.pos)));
    const [line, { start, options }] = await asking;
    if (!options?.length) return null;
    const from = positionOf(line, start);
    if (options.length === 1 && options[0].label === context.state.sliceDoc(from, context.pos)) return null;
    return { from, options: options.map(({ label, detail }) => ({ label, detail })), filter: false };
  }

  async function tooltip(view, position) {
    asking = asking.then(() => ask("hover", view.state, position));
    const [line, { start, end, text }] = await asking;
    if (!text) return null;
    const dom = element("div", { className: "rule-tip" }, text);
    return { pos: positionOf(line, start), end: positionOf(line, end), above: true, create: () => ({ dom }) };
  }

  return [
    // Nothing is chosen until the user chooses it, so Enter after a name always starts the next line.
    autocompletion({ override: [completions], icons: false, selectOnOpen: false, interactionDelay: 0 }),
    keymap.of([{ key: "Tab", run: complete }, indentWithTab]),
    hoverTooltip(tooltip, { hideOnChange: true }),
  ];
}
