// Building the page's elements. Text is only ever added as text, never as markup.

export const byId = (id) => document.getElementById(id);
export const catalogue = JSON.parse(byId("catalogue").textContent);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, label);

// A message as a sentence, with the parts between backticks set as code.
export function sentence(className, text) {
  const parts = text.replace(/^[a-z](?=[a-z-]*[ ,])/, (letter) => letter.toUpperCase()).split("`");
  return element("p", { className }, ...parts.map((part, index) => (index % 2 ? element("code", {}, part) : part)));
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// One banner for troubles that belong to no line. Each cause clears only its own.
const troubles = new Map();
export function alertOf(cause, text) {
  if (text) troubles.set(cause, text);
  else troubles.delete(cause);
  byId("alert").textContent = [...troubles.values()].join(" ");
  byId("alert").hidden = !troubles.size;
}
