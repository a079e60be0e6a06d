// Highlighting for scripts. Python alone decides what a script means.

import { StreamLanguage, classHighlighter, syntaxHighlighting } from "./codemirror.js";
import { catalogue } from "./dom.js";

const NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_]*/u;
const keywords = new Set(catalogue.keywords);

function token(stream, state) {
  if (stream.sol()) Object.assign(state, { first: true, expects: null });
  if (stream.eatSpace()) return null;
  const { first, expects } = state;
  Object.assign(state, { first: false, expects: expects === "citation" ? expects : null });
  if (stream.match(/^#.*/)) return "comment";
  if (first && stream.match(/^\(?\d+[a-z]?([):]|\.(?!\d))/)) return "labelName";
  if (stream.match(/^"[^"]*"?/)) return "string";
  if (expects === "rule" && (stream.match(NAME) || stream.eat("?"))) {
    state.expects = "citation";
    return "typeName";
  }
  if (expects === "citation" && stream.match(/^\d+[a-z]?/)) return "labelName";
  if (stream.match(/^(\d+\.?\d*|\.\d+)%?/)) return "number";
  if (!stream.match(NAME)) return /[(){}[\],]/.test(stream.next()) ? null : "operator";
  const word = stream.current();
  if (first && keywords.has(word.toLowerCase())) {
    state.expects = /^(theorem|lemma|question)$/i.test(word) ? "title" : null;
    return "keyword";
  }
  if (word === "by" || word === "with") {
    state.expects = word === "by" ? "rule" : null;
    return "keyword";
  }
  if (expects === "title") return "heading";
  if (expects === "citation" || stream.peek() === ":") return "labelName";
  if (/^(Pr?|[pIlℓC]|K\d*|K_.+)$/.test(word) && /[([]/.test(stream.peek() ?? "")) return "className";
  if (/^(true|false)$/.test(word)) return "atom";
  return /^(and|or|not|in|table|within)$/.test(word) ? "operator" : null;
}

export const language = [
  StreamLanguage.define({ startState: () => ({}), token, languageData: { commentTokens: { line: "#" } } }),
  syntaxHighlighting(classHighlighter),
];
