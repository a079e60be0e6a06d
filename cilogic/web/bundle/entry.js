// The parts of CodeMirror that the playground uses. To rebuild ../static/codemirror.js and its licence file,
// run `npm install --no-package-lock && npm run build` in this folder, and then delete node_modules.
export { EditorState, RangeSet, StateEffect, StateField } from "@codemirror/state";
export {
  Decoration, EditorView, GutterMarker, WidgetType, drawSelection, gutter, highlightActiveLine, highlightSpecialChars,
  hoverTooltip, keymap, lineNumbers,
} from "@codemirror/view";
export { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
export { StreamLanguage, bracketMatching, syntaxHighlighting } from "@codemirror/language";
export { acceptCompletion, autocompletion, moveCompletionSelection, selectedCompletion } from "@codemirror/autocomplete";
export { searchKeymap } from "@codemirror/search";
export { classHighlighter } from "@lezer/highlight";
