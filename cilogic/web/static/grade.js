// What the grader gives for a sheet. It goes by the sheet as it was set, whereas the marks go by the text on show.

import { editor } from "./documents.js";
import { byId, element, sentence } from "./dom.js";
import { Newest } from "./requests.js";

const PAUSE_MS = 300;
const box = byId("grade");

function show({ points, losses = [], errors }) {
  const { statuses } = editor;
  // The editor has said what is wrong with the others.
  const surprises = losses.filter(({ name }) => (statuses.get(name) ?? "proved") === "proved");
  Object.assign(box, { hidden: !points && !errors, className: "" });
  box.replaceChildren(
    errors
      ? sentence("gap", `Not graded: ${errors[0].message}`)
      : element("p", { className: losses.length ? "" : "proved" }, `The grader gives ${points} points`),
    ...surprises.map(({ name, points, reason }) => sentence("rejected", `\`${name}\` earns ${points}: ${reason}`)),
  );
}

export function startGrade() {
  const grader = new Newest("grade", show);
  let pause = 0;
  addEventListener("script-opened", () => (box.hidden = true));
  addEventListener("script-changed", () => {
    clearTimeout(pause);
    grader.drop();
    box.className = "stale";
  });
  addEventListener("script-checked", () => {
    clearTimeout(pause);
    if (editor.fields.sheet.includes("/")) pause = setTimeout(() => grader.ask(editor.fields), PAUSE_MS);
  });
}
