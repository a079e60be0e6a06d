// The kinds of form beside the editor.

import { failure } from "./answers.js";
import { editor } from "./documents.js";
import { catalogue, element } from "./dom.js";
import { Newest, chooseFile } from "./requests.js";
import { Shelf } from "./shelf.js";
import { load, save } from "./storage.js";
import { Tool, setText } from "./tool.js";

const SCRIPTS_OWN = { name: "script", group: "The editor", title: "the script's own", text: "" };
const PAUSE_MS = 500;
const examples = (described) =>
  Object.entries(described).map(([name, fields]) => ({ name, group: "Examples", title: name, text: "", ...fields }));

// It follows the script, once that has been checked, and never takes the place of a question that the user has asked.
class TraceTool extends Tool {
  #pause = 0;

  start() {
    addEventListener("script-opened", () => this.clear());
    addEventListener("reconnected", () => this.clear());
    for (const event of ["script-checked", "tab-chosen", "tool-finished"]) {
      addEventListener(event, () => {
        clearTimeout(this.#pause);
        this.#pause = setTimeout(() => this.#follow(), this.output.firstChild ? PAUSE_MS : 0);
      });
    }
  }

  #follow() {
    const isFree = !Tool.running || Tool.running.tool === this;
    if (this.isVisible && isFree && editor.isChecked && !this.isCurrent) this.submit(true);
  }

  fields() {
    return editor.fields;
  }
}

// Questions about premises, to which the script in the editor may add.
class PremisesTool extends Tool {
  fields() {
    const { script, ...fields } = super.fields();
    return { ...fields, ...(script ? editor.fields : { text: "", sheet: "" }) };
  }
}

// Questions about a network, a diagram or a structure from a shelf. Each of these keeps its own question.
class ShelfTool extends Tool {
  #described = null;
  #pause = 0;

  constructor(form, shipped) {
    super(form);
    const subject = (this.subject = form.dataset.source);
    this.box = form.elements[subject];
    this.controls = this.controls.filter(({ name }) => ![subject, "example"].includes(name)); // the shelf keeps those
    this.describer = new Newest(`describe-${subject}`, (answer) => this.#list(answer));
    this.shelf = new Shelf(form, `${subject}/`, shipped, (text) => {
      setText(this.box, text);
      this.adapt();
      this.fill();
    });
    this.box.oninput = () => this.shelf.edit(this.box.value);
    this.part("new").onclick = () => this.shelf.add(`my ${subject}`, "");
    this.part("open").onclick = () => chooseFile((name, text) => this.shelf.add(name, text));
    addEventListener("reconnected", () => {
      this.#described = null;
      this.refresh();
    });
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

  // Another text has been chosen.
  adapt() {
    if (!this.example && !this.box.value) this.part("own").open = true;
    this.part("names").open = true;
    this.#list({});
    this.#described = null;
  }

  // What says which text it is about.
  source() {
    return { [this.subject]: this.box.value };
  }

  fields() {
    return { ...super.fields(), ...this.source() };
  }

  asked() {
    return [[this.subject, `${this.shelf.menu.selectedOptions[0].text}, as it was then`], ...super.asked()];
  }

  refresh() {
    super.refresh();
    const source = this.source();
    if (!this.isVisible || Object.keys(source).every((name) => source[name] === this.#described?.[name])) return;
    clearTimeout(this.#pause);
    this.describer.drop();
    if (Object.values(source).some(Boolean)) this.#pause = setTimeout(() => this.describer.ask(source), this.#described ? PAUSE_MS : 0);
    else this.#list({});
    this.#described = source;
  }

  // The names that a question may use, or why the text cannot be read.
  #list({ title, rows = [], example, errors = [] }) {
    const [fold, names] = [this.part("names"), rows.flatMap(([name, values]) => [element("dt", {}, name), element("dd", {}, values)])];
    fold.hidden = !title && !errors.length;
    fold.firstChild.textContent = title ?? `The ${this.subject} cannot be read`;
    fold.lastChild.replaceChildren(...errors.map(failure), element("dl", {}, ...names));
    const question = this.form.elements.query ?? this.form.elements.formula;
    if (question && example) question.placeholder = example;
  }
}

// A shipped network is known by its name alone, and a script may have one of its own.
class DeriveTool extends ShelfTool {
  get #isNamed() {
    return Boolean(this.example) && !this.example.text;
  }

  adapt() {
    this.part("own").hidden = this.#isNamed;
    super.adapt();
  }

  source() {
    const nothing = { example: "", text: "", sheet: "", network: "" };
    if (this.example === SCRIPTS_OWN) return { ...nothing, ...editor.fields };
    return { ...nothing, ...(this.#isNamed ? { example: this.example.name } : super.source()) };
  }
}

function toolFor(form) {
  const { job, source } = form.dataset;
  if (job === "trace") return new TraceTool(form);
  if (source === "network") return new DeriveTool(form, [...examples(catalogue.networks), SCRIPTS_OWN]);
  return source ? new ShelfTool(form, examples(catalogue[`${source}s`])) : new PremisesTool(form);
}

export function startTools() {
  for (const form of document.forms) toolFor(form).start();
}
