// The answer under a form.

import { scripts } from "./documents.js";
import { button, download, element, sentence } from "./dom.js";

const TONES = {
  proved: "proved", valid: "proved", true: "proved", value: "proved", refuted: "rejected", false: "rejected", error: "rejected",
};

function failure({ file, line, column, message, hint, text }) {
  const caret = text && column ? `${text}\n${" ".repeat(column - 1)}^` : null;
  return element(
    "div",
    { className: "note" },
    sentence("message", file && line ? `${file}, line ${line}: ${message}` : message),
    caret && text.length < 200 && element("pre", {}, caret),
    hint && sentence("hint", hint),
  );
}

async function saveTrace(address, name) {
  const response = await fetch(address);
  if (response.ok) download(`${name}.html`, await response.text());
  else alert("This trace is no longer kept. Ask for it again.");
}

// It goes above an answer once the inputs are no longer those that were `asked`, as labels and texts.
export function outdatedNote(asked) {
  const lines = asked.map(([label, text]) => `  ${label}: ${text.replaceAll("\n", ";  ")}`);
  return element(
    "div",
    { className: "note open earlier" },
    sentence("message", "Out of date: the input has changed since this answer."),
    lines.length && element("pre", {}, ["It was for", ...lines].join("\n")),
  );
}

export function rendered(job, { verdict, text, errors = [], script, trace }) {
  const bar = element(
    "div",
    { className: "bar" },
    verdict && element("strong", { className: `verdict ${TONES[verdict] ?? "gap"}` }, verdict),
    element("span", { className: "spacer" }),
    script && button("Open in the editor", () => scripts.add(`${job}.cil`, script), { className: "link" }),
    trace && element("a", { href: trace, target: "_blank", rel: "noopener" }, "Full page"),
    trace && button("Download the trace", () => saveTrace(trace, job), { className: "link" }),
  );
  return [
    bar,
    ...errors.filter((error) => error.code !== "cancelled").map(failure),
    text && element("pre", { className: "answer" }, text),
    trace && element("iframe", { src: trace, title: "Trace", sandbox: "allow-scripts" }),
  ].filter(Boolean);
}
