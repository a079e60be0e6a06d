// The scripts: the editor, with its menu of examples, exercises and the user's own files.

import { byId, catalogue, download } from "./dom.js";
import { Editor } from "./editor.js";
import { chooseFile } from "./requests.js";
import { Shelf } from "./shelf.js";
import { loadChoice, saveChoice } from "./storage.js";

const NEW_SCRIPT = "theorem mine\n  show P(A) <= 1\nproof\n  1. P(A) <= 1  by ?\nqed\n";

export const editor = new Editor((text) => {
  scripts.edit(text);
  dispatchEvent(new Event("script-changed"));
});

export const scripts = new Shelf(document.querySelector("header"), "", catalogue.scripts, (text, opened) => {
  if (!opened) return editor.replace(text);
  editor.load(scripts.key, text);
  dispatchEvent(new Event("script-opened"));
  dispatchEvent(new Event("script-changed"));
});

// A link such as `#week1.cil` opens that text of the menu, once.
function openLinked() {
  const [wanted] = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).keys();
  const names = [`sheets/${wanted}`, `course/${wanted}`, wanted];
  const key = names.map((name) => `shipped:${name}`).find((key) => scripts.shipped.has(key));
  if (!key) return;
  scripts.open(key);
  history.replaceState(null, "", location.pathname + location.search);
}

export function startDocuments() {
  byId("new").onclick = () => scripts.add("untitled.cil", NEW_SCRIPT);
  byId("open").onclick = () => chooseFile((name, text) => scripts.add(name, text));
  byId("download").onclick = () => download(scripts.name.split("/").pop(), editor.text);
  byId("hints").checked = loadChoice("hints") === "yes";
  byId("hints").onchange = (event) => {
    saveChoice("hints", event.target.checked ? "yes" : "no");
    editor.recheck();
  };
  byId("renumber").onclick = () => editor.renumber();
  addEventListener("reconnected", () => editor.recheck());
  addEventListener("hashchange", openLinked);
  scripts.start();
  openLinked();
}
