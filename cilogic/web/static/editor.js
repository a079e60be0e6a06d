// The editor. Lines are marked at each keystroke; the slower search for advice waits for a pause.

import {
  EditorState, EditorView, bracketMatching, defaultKeymap, drawSelection, highlightActiveLine, highlightSpecialChars,
  history, historyKeymap, keymap, lineNumbers, searchKeymap,
} from "./codemirror.js";
import { MARKS, annotate, annotations } from "./annotations.js";
import { assistance } from "./assistance.js";
import { alertOf, button, byId, catalogue, element, sentence } from "./dom.js";
import { language } from "./language.js";
import { Newest, call, waitingFor } from "./requests.js";

const PAUSE_MS = 350;
const OVERDUE_MS = 700;
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const isPending = ({ marks }) => marks.some(({ status }) => status === "pending");

export class Editor {
  #answer = null; // about the present text
  #key = null;
  #left = new Map(); // the editor's state in each document that has been open
  #earlierAdvice = new Map();
  #isChecked = false;
  #typing = false;
  #pause = 0;
  #overdue = 0;
  #marks = new Newest("marks", (answer) => this.#receive(answer, false));
  #advice = new Newest("advice", (answer) => this.#receive(answer, true));

  constructor(edited) {
    this.extensions = [
      lineNumbers(), annotations, language, assistance(() => this.fields), history(), drawSelection(),
      highlightActiveLine(), highlightSpecialChars(), bracketMatching(), EditorView.lineWrapping,
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.cspNonce.of(catalogue.nonce),
      EditorView.contentAttributes.of({ "aria-label": "Script" }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        edited(this.text);
        this.recheck(update.transactions.some((change) => change.isUserEvent("input") || change.isUserEvent("delete")));
      }),
    ];
    this.view = new EditorView({ parent: byId("editor"), extensions: this.extensions });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  // What Python needs to know. A text from the menu finds the files that its sheet does.
  get fields() {
    return { text: this.text, sheet: this.#key?.match(/^shipped:(.*)/)?.[1] ?? "" };
  }

  // Whether the present text has had its last word.
  get isChecked() {
    return this.#isChecked;
  }

  // Each theorem's status, by its name.
  get statuses() {
    return new Map(this.#answer?.theorems.map(({ name, status }) => [name, status]));
  }

  // Another document. Its history is its own, and is still there on coming back, unless another window has edited it.
  load(key, text) {
    const left = this.#left.set(this.#key, this.view.state).get(key);
    this.#key = key;
    this.view.setState(left?.doc.toString() === text ? left : EditorState.create({ doc: text, extensions: this.extensions }));
    this.#earlierAdvice.clear();
    this.#withdraw("pending", waitingFor("marks"));
    this.recheck();
  }

  // An edit that can be undone.
  replace(text) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  async renumber() {
    const { doc } = this.view.state;
    const { text, errors } = await call("renumber", this.fields);
    alertOf("renumber", errors && `The lines were not renumbered: ${errors[0].message.replaceAll("`", "")}.`);
    if (errors || doc !== this.view.state.doc) return;
    // Line by line, so that the cursor and the view stay where they are.
    const lines = text.split("\n").map((insert, index) => ({ ...doc.line(index + 1), insert }));
    this.view.dispatch({ changes: lines.filter(({ text, insert }) => text !== insert) });
    this.view.focus();
  }

  recheck(typing = false) {
    [this.#answer, this.#isChecked, this.#typing] = [null, false, typing];
    alertOf("renumber", null);
    byId("work").ariaBusy = "true";
    clearTimeout(this.#pause);
    this.#advice.drop();
    this.#marks.ask(this.fields);
    this.#overdue ||= setTimeout(() => this.#withdraw("pending", waitingFor("marks")), OVERDUE_MS);
  }

  // Marks about an earlier text must not be left standing for the present one.
  #withdraw(kind, reason) {
    annotate(this.view, [], []);
    byId("theorems").replaceChildren();
    byId("notices").replaceChildren();
    this.#status(kind, reason);
  }

  #receive(answer, final) {
    clearTimeout(this.#overdue);
    this.#overdue = 0;
    if (answer.failed) {
      byId("work").ariaBusy = "false";
      const reason = `Not checked: ${answer.errors[0].message}`;
      if (!final) this.#withdraw("rejected", reason);
      else if (isPending(this.#answer)) this.#status("rejected", reason); // otherwise the marks stand without advice
      if (final) this.#finish();
      return;
    }
    this.#answer = answer;
    if (final) this.#earlierAdvice = new Map(answer.notes.map((note) => [this.#identity(note), note]));
    const unfinished = !answer.complete;
    byId("work").ariaBusy = String(unfinished);
    this.#show(final);
    if (!unfinished) return this.#finish();
    this.#pause = setTimeout(() => {
      this.#typing = false;
      this.#show(false);
      this.#advice.ask({ ...this.fields, hints: byId("hints").checked ? "yes" : "" });
    }, this.#typing ? PAUSE_MS : 0);
  }

  #finish() {
    this.#isChecked = true;
    dispatchEvent(new Event("script-checked"));
  }

  #identity(note) {
    const { doc } = this.view.state;
    return `${note.message}\n${doc.line(Math.min(note.first, doc.lines)).text}`;
  }

  #show(final) {
    const { marks, notes, theorems, verdict, problems } = this.#answer;
    const cursor = this.view.state.doc.lineAt(this.view.state.selection.main.head).number;
    const shown = notes
      .filter((note) => !(this.#typing && note.first <= cursor && cursor <= note.last)) // it is still being written
      .filter((note) => note.code !== "gap" || byId("hints").checked)
      .map((note) => {
        // Until new advice comes, the old keeps its place, or the page would jump at every keystroke.
        const { feedback, model, fix } = (!final && this.#earlierAdvice.get(this.#identity(note))) || {};
        return feedback ? { ...note, feedback, model, fix, stale: true } : note;
      });
    annotate(this.view, marks, shown);
    byId("theorems").replaceChildren(...theorems.map((theorem) => this.#entry(theorem)));
    const done = theorems.filter((theorem) => theorem.status === "proved").length;
    const progress = theorems.length ? `${done} of ${theorems.length} complete` : "No theorem yet";
    if (problems) this.#status("rejected", `${count(problems, "problem")} · ${progress}`);
    else if (isPending(this.#answer)) this.#status("pending", "The prover is at work…");
    else if (verdict === "valid") this.#status("proved", `Valid: ${progress}`);
    else this.#status("gap", progress);
    byId("notices").replaceChildren(...this.#answer.notices.map((notice) => sentence("quiet", notice)));
  }

  #entry({ name, line, status, statement }) {
    const go = () => {
      const { doc } = this.view.state;
      const anchor = doc.line(Math.min(line, doc.lines)).from;
      this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "start" }) });
      this.view.focus();
    };
    const mark = element("span", { className: `mark ${status}`, title: MARKS[status][1] }, MARKS[status][0]);
    return element("li", {}, mark, button(name, go, { className: "link" }), element("code", {}, statement));
  }

  #status(kind, text) {
    Object.assign(byId("status"), { className: kind, textContent: text });
  }
}
