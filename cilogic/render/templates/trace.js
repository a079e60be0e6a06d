"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const boxes = all(".drawing g[data-name]");
const tip = document.getElementById("tip");
const rules = new Map(all("[data-rule]").map((entry) => [entry.dataset.rule, entry]));
const targets = (link) => link.dataset.to.split(" ").map((key) => document.getElementById(key)).filter(Boolean);
let lit = [];

function light(element, name) {
  element.classList.add(name);
  lit.push([element, name]);
}

// A cited line that is folded away is stood for by the summary that hides it.
function visible(row) {
  for (let fold = row.closest("details"), shown = row; ; fold = fold.parentElement.closest("details")) {
    if (!fold) return shown;
    if (!fold.open) shown = fold.firstElementChild;
  }
}

function explain(rule) {
  const entry = rule && rules.get(rule.textContent);
  tip.hidden = !entry;
  if (!entry) return;
  tip.replaceChildren(entry.cloneNode(true));
  const place = rule.getBoundingClientRect();
  const above = place.top - tip.offsetHeight - 6;
  tip.style.left = `${Math.max(4, Math.min(place.left, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${place.bottom + tip.offsetHeight + 6 > innerHeight && above > 0 ? above : place.bottom + 6}px`;
}

function point({ target }) {
  explain(target.closest(".rule"));
  if (target.closest("figure")) return; // keep the marks while the picture is looked at
  for (const [element, name] of lit) element.classList.remove(name);
  lit = [];
  const row = target.closest(".row");
  if (row) all("a[data-to]", row).flatMap(targets).forEach((cited) => light(visible(cited), "cited"));
  const marks = target.closest("[data-marks]")?.dataset.marks;
  if (marks) JSON.parse(marks).forEach((list, role) => list.forEach((box) => light(boxes[box], ["event", "given", "other"][role])));
  if (marks) bringIntoView(JSON.parse(marks).flat().map((box) => boxes[box]));
}

// Scroll a picture that is larger than its frame to the marked nodes or, if they do not all fit, to the first.
function bringIntoView(marked) {
  const drawing = document.querySelector(".drawing");
  const frame = drawing.getBoundingClientRect();
  for (const box of marked.reverse()) {
    const { left, right, top, bottom } = box.getBoundingClientRect();
    drawing.scrollLeft += Math.min(0, left - frame.left - 8) + Math.max(0, right - frame.left - drawing.clientWidth + 8);
    drawing.scrollTop += Math.min(0, top - frame.top - 8) + Math.max(0, bottom - frame.top - drawing.clientHeight + 8);
  }
}

function press(event) {
  const link = event.target.closest("a[data-to]");
  const number = event.target.closest("abbr");
  const button = event.target.closest("nav button");
  if (link || number) event.preventDefault(); // or the row would fold
  if (link && targets(link).length) {
    const [row] = targets(link);
    while (visible(row) !== row) visible(row).parentElement.open = true;
    row.scrollIntoView({ block: "nearest" });
    light(row, "cited");
  } else if (number) {
    [number.textContent, number.title] = [number.title, number.textContent];
  } else if (button) {
    const wanted = [".faulty", button.dataset.open].filter(Boolean).join(", ");
    for (const fold of all(".theorem details")) fold.open = fold.matches(wanted);
    for (const other of all("nav button")) other.setAttribute("aria-pressed", other === button);
  }
  event.target.closest(".drawing")?.classList.toggle("large");
}

document.addEventListener("mouseover", point);
document.addEventListener("focusin", point);
document.addEventListener("click", press);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("a[data-to]")) press(event);
  if (event.key === "Escape") all(".large").forEach((drawing) => drawing.classList.remove("large"));
});
for (const element of all("nav, .key")) element.hidden = false;
