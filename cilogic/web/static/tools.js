// The forms beside the editor.

import { outdatedNote, rendered } from "./answers.js";
import { editor } from "./documents.js";
import { catalogue, element } from "./dom.js";
import { call, chooseFile } from "./requests.js";
import { Shelf } from "./shelf.js";
import { load, save, whenChangedElsewhere } from "./storage.js";

const SCRIPTS_OWN = { name: "script", group: "The editor", title: "the script's own", text: "" };
const examples = (described) =>
  Object.entries(described).map(([name, fields]) => ({ name, group: "Examples", title: name, text: "", ...fields }));
let running = null; // one at a time: a new question takes the place of the last

class Tool {
  #shown = null; // the fields that the answer on show is about, and the note for when they change
  #run = null;

  constructor(form) {
    Object.assign(this, { form, job: form.dataset.job, output: form.nextElementSibling });
    this.cancel = this.part("cancel");
    this.controls = [...form.elements].filter((control) => control.name);
    this.cancel.onclick = () => this.#run?.abort();
    form.onsubmit = (event) => {
      event.preventDefault();
      this.submit();
    };
    form.oninput = ({ target }) => {
      if (this.controls.includes(target)) save(this.storageKey(target), target.value); // this one, and no other
      this.compare();
    };
    addEventListener("script-changed", () => this.compare());
  }

  start() {
    this.fill();
    whenChangedElsewhere(() => this.fill());
  }

  part(role) {
    return this.form.querySelector(`[data-role=${role}]`);
  }

  storageKey(control) {
    return `${this.job}.${control.name}`;
  }

  suggestion(control) {
    return control.defaultValue ?? "";
  }

  // Show the texts as they are kept.
  fill() {
    for (const control of this.controls) setText(control, load(this.storageKey(control)) ?? this.suggestion(control));
    this.compare();
  }

  // All that the answer depends on.
  fields() {
    return Object.fromEntries(this.controls.map(({ name, value }) => [name, value]));
  }

  // The question, as labels and texts.
  asked() {
    return this.controls.map(({ name, value }) => [name, value.trim()]).filter(([, text]) => text);
  }

  // However an input has changed, an answer stands only as long as it is about the inputs on show.
  compare() {
    if (!this.#shown) return;
    const { fields, note } = this.#shown;
    if (Object.entries(this.fields()).every(([name, text]) => text === fields[name])) note.remove();
    else if (!note.isConnected) this.output.prepend(note);
  }

  clear() {
    this.#run?.abort();
    [this.#run, this.#shown, this.cancel.hidden] = [null, null, true];
    this.output.replaceChildren();
  }

  async submit() {
    running?.abort();
    this.clear();
    const run = (running = this.#run = new AbortController());
    const [fields, note] = [this.fields(), outdatedNote(this.asked())];
    this.cancel.hidden = false;
    this.output.append(element("p", { className: "quiet working" }, "Working…"));
    const answer = await call(this.job, fields, run.signal);
    if (running === run) running = null;
    if (this.#run !== run) return;
    [this.#shown, this.cancel.hidden] = [{ fields, note }, true];
    this.output.replaceChildren(...rendered(this.job, answer));
    this.compare();
  }
}

// Assigning even the same text would move the cursor.
function setText(control, text) {
  if (control.value !== text) control.value = text;
}

// A script with a proof in it is traced when it is opened. After that the trace stays as the reader has unfolded it.
class TraceTool extends Tool {
  start() {
    addEventListener("script-opened", () => {
      this.clear();
      const isFree = !running || running.signal.aborted;
      if (!this.form.parentElement.hidden && isFree && /^\s*qed\b/im.test(editor.text)) this.submit();
    });
  }

  fields() {
    return { text: editor.text };
  }
}

// Questions about a network or a structure from a shelf. Each of these keeps its own question.
class ShelfTool extends Tool {
  constructor(form, subject, shipped) {
    super(form);
    this.subject = subject;
    this.box = form.elements[subject];
    this.controls = this.controls.filter(({ name }) => ![subject, "example"].includes(name)); // the shelf keeps those
    this.shelf = new Shelf(form, `${subject}/`, shipped, (text) => {
      setText(this.box, text);
      this.adapt();
      this.fill();
    });
    this.box.oninput = () => this.shelf.edit(this.box.value);
    this.part("new").onclick = () => this.shelf.add(`my ${subject}`, "");
    this.part("open").onclick = () => chooseFile((name, text) => this.shelf.add(name, text));
  }

  start() {
    this.#takeOver();
    this.shelf.start();
    super.start();
  }

  // Release 0.1.0 kept one text and one question for each form.
  #takeOver() {
    const example = load(`${this.job}.example`);
    if (example === null) return;
    const [old, own] = [`${this.job}.${this.subject}`, this.subject];
    const text = load(own) ?? (this.job === "derive" ? load(old) : null);
    for (const key of [`${this.job}.example`, old, own]) save(key, null);
    const mine = text ? this.shelf.keep(`my ${this.subject}`, text) : null;
    this.shelf.open(example ? `shipped:${example}` : mine);
    for (const control of this.controls) {
      save(this.storageKey(control), load(super.storageKey(control)));
      save(super.storageKey(control), null);
    }
  }

  get example() {
    return this.shelf.shipped.get(this.shelf.key);
  }

  storageKey(control) {
    return `${super.storageKey(control)}/${this.shelf.key}`;
  }

  suggestion(control) {
    return this.example?.[control.name] ?? "";
  }

  adapt() {
    if (!this.example) this.part("own").open = true;
  }

  fields() {
    return { ...super.fields(), [this.subject]: this.box.value };
  }

  asked() {
    return [[this.subject, `${this.shelf.menu.selectedOptions[0].text}, as it was then`], ...super.asked()];
  }
}

class DeriveTool extends ShelfTool {
  adapt() {
    this.part("own").hidden = Boolean(this.example);
    this.part("variables").textContent = this.example?.variables ?? "";
    super.adapt();
  }

  fields() {
    const inScript = this.example === SCRIPTS_OWN;
    return { ...super.fields(), text: inScript ? editor.text : "", example: inScript ? "" : (this.example?.name ?? "") };
  }
}

export function startTools() {
  const form = (job) => document.querySelector(`form[data-job=${job}]`);
  const tools = [
    new TraceTool(form("trace")),
    new DeriveTool(form("derive"), "network", [...examples(catalogue.networks), SCRIPTS_OWN]),
    new Tool(form("prove")),
    new Tool(form("bounds")),
    new ShelfTool(form("eval"), "structure", examples(catalogue.structures)),
  ];
  for (const tool of tools) tool.start();
}
