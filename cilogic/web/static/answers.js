// The answer under a form.

import { scripts } from "./documents.js";
import { button, catalogue, download, element, sentence } from "./dom.js";

const TONES = {
  proved: "proved", valid: "proved", true: "proved", value: "proved",
  refuted: "rejected", false: "rejected", error: "rejected", invalid: "rejected",
};

export function failure({ file, line, column, message, hint, text }) {
  const caret = text && column ? `${text}\n${" ".repeat(column - 1)}^` : null;
  return element(
    "div",
    { className: "note" },
    sentence("message", file && line ? `${file}, line ${line}: ${message}` : message),
    caret && text.length < 200 && element("pre", {}, caret),
    hint && sentence("hint", hint),
  );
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

// The page holds the trace itself, so it lasts for as long as it is shown. Its sandbox keeps it from the user's work.
function frame(trace) {
  const html = trace.replaceAll("<script>", `<script nonce="${catalogue.nonce}">`);
  const src = URL.createObjectURL(new Blob([html], { type: "text/html;charset=utf-8" }));
  return element("iframe", { src, title: "Trace", sandbox: "allow-scripts" });
}

export function empty(output) {
  for (const { src } of output.querySelectorAll("iframe")) URL.revokeObjectURL(src);
  output.classList.remove("whole");
  output.replaceChildren();
}

export function rendered(job, { verdict, errors = [], script, trace }) {
  const widen = ({ target }) => target.closest("output").classList.toggle("whole");
  const bar = element(
    "div",
    { className: "bar" },
    verdict && element("strong", { className: `verdict ${TONES[verdict] ?? "gap"}` }, verdict),
    element("span", { className: "spacer" }),
    script && button("Open in the editor", () => scripts.add(`${job}.cil`, script), { className: "link narrow" }),
    trace && button("Download the trace", () => download(`${job}.html`, trace), { className: "link" }),
    trace && button("Full page", widen, { className: "link narrow" }),
    trace && button("Back to the editor", widen, { className: "link back" }),
  );
  return [bar, ...errors.filter((error) => error.code !== "cancelled").map(failure), trace && frame(trace)].filter(Boolean);
}
