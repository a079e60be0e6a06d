// A form beside the editor, and the answer under it.

import { empty, outdatedNote, rendered } from "./answers.js";
import { button, element } from "./dom.js";
import { call } from "./requests.js";
import { load, save, whenChangedElsewhere } from "./storage.js";

const textOf = (control) => (control.type === "checkbox" ? (control.checked ? "yes" : "") : control.value);

// Assigning even the same text would move the cursor.
export function setText(control, text) {
  if (control.type === "checkbox") control.checked = Boolean(text);
  else if (control.value !== text) control.value = text;
}

export class Tool {
  static running = null; // one at a time: a new question takes the place of the last
  #shown = null; // the fields that the answer on show is about, and the note for when they change
  #run = null;

  constructor(form) {
    Object.assign(this, { form, job: form.dataset.job, output: form.nextElementSibling });
    this.controls = [...form.elements].filter((control) => control.name);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.submit();
    };
    form.oninput = ({ target }) => {
      if (this.controls.includes(target)) save(this.storageKey(target), textOf(target)); // this one, and no other
      this.refresh();
    };
    for (const event of ["script-changed", "tab-chosen"]) addEventListener(event, () => this.refresh());
  }

  start() {
    this.fill();
    whenChangedElsewhere(() => this.fill());
  }

  get isVisible() {
    return !this.form.parentElement.hidden;
  }

  // Whether it shows the answer for the inputs on show, or is working on that.
  get isCurrent() {
    return this.#isAbout(this.#run ?? this.#shown);
  }

  #isAbout(question) {
    return Boolean(question) && Object.entries(this.fields()).every(([name, text]) => text === question.fields[name]);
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
    this.refresh();
  }

  get #inUse() {
    return this.controls.filter((control) => !control.closest("label").hidden);
  }

  // All that the answer depends on.
  fields() {
    return Object.fromEntries(this.#inUse.map((control) => [control.name, textOf(control)]));
  }

  // The question, as labels and texts.
  asked() {
    return this.#inUse.map((control) => [control.name, textOf(control).trim()]).filter(([, text]) => text);
  }

  // However an input has changed, an answer stands only as long as it is about the inputs on show.
  refresh() {
    for (const label of this.form.querySelectorAll("[data-tasks]")) {
      label.hidden = !JSON.parse(label.dataset.tasks).includes(this.form.elements.task.value);
    }
    if (!this.#shown) return;
    if (this.#isAbout(this.#shown)) this.#shown.note.remove();
    else if (!this.#shown.note.isConnected) this.output.prepend(this.#shown.note);
  }

  clear() {
    this.#run?.abort();
    [this.#run, this.#shown] = [null, null];
    empty(this.output);
  }

  // With `keep`, the last answer stays, marked as out of date, until the new one has come.
  async submit(keep = false) {
    if (this.#isAbout(this.#run) && !this.#run.signal.aborted) return; // such as the second click of two
    Tool.running?.abort();
    if (!keep) this.clear();
    const run = (Tool.running = this.#run = Object.assign(new AbortController(), { fields: this.fields(), tool: this }));
    const note = outdatedNote(this.asked());
    const cancel = button("Cancel", ({ detail }) => detail < 2 && run.abort());
    const working = element("p", { className: "working" }, element("span", { className: "quiet" }, "Working…"), cancel);
    this.output.append(working);
    const answer = await call(this.job, run.fields, run.signal);
    working.remove();
    if (Tool.running === run) Tool.running = null;
    if (this.#run === run) this.#show(answer, run.fields, note);
    dispatchEvent(new Event("tool-finished"));
  }

  #show(answer, fields, note) {
    [this.#run, this.#shown] = [null, { fields, note }];
    empty(this.output);
    this.output.append(...rendered(this.job, answer));
    // The help makes room for an answer, and stays where the question has to be mended.
    if (answer.trace) for (const fold of [this.part("names"), this.part("notation")]) if (fold) fold.open = false;
    this.refresh();
  }
}
