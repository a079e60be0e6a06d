// A menu of texts: the shipped ones, each with its own edits, and the user's files.
// Only typing ever changes a text. Opening, resetting and restoring keep the text that they would replace.

import { element } from "./dom.js";
import { keys, load, loadChoice, save, saveChoice, whenChangedElsewhere } from "./storage.js";

const [SHIPPED, OWN] = ["shipped:", "own:"];
const nameOf = (key) => key.slice(key.indexOf(":") + 1);

export class Shelf {
  key = null;
  #text = null; // as it was last shown or typed here

  // `root` holds the menu and its buttons. `prefix` keeps this shelf's storage apart from the others'.
  // `shipped` lists { name, group, title, text }. `show(text, opened)` puts a text in front of the user.
  constructor(root, prefix, shipped, show) {
    const part = (role) => root.querySelector(`[data-role=${role}]`);
    const [menu, reset, restore, remove] = ["menu", "reset", "restore", "remove"].map(part);
    Object.assign(this, { prefix, show, menu, buttons: { reset, restore, remove } });
    this.shipped = new Map(shipped.map((entry) => [SHIPPED + entry.name, entry]));
    menu.oninput = () => this.open(menu.value);
    reset.onclick = () => this.#reset();
    restore.onclick = () => this.#restore();
    remove.onclick = () => this.#remove();
  }

  // Show what this window showed last, and from now on follow the other windows.
  start() {
    this.open(loadChoice(`${this.prefix}current`));
    whenChangedElsewhere(() => (this.#textOf(this.key) === this.#text ? this.#refresh() : this.open(this.key)));
  }

  get name() {
    return nameOf(this.key);
  }

  open(key) {
    this.key = key && this.#textOf(key) !== null ? key : this.shipped.keys().next().value;
    this.#text = this.#textOf(this.key);
    saveChoice(`${this.prefix}current`, this.key);
    this.#refresh();
    this.show(this.#text, true);
  }

  // Keep what was typed.
  edit(text) {
    const stored = this.#load(this.key);
    // Another window has saved a text that this one has not yet shown.
    if (stored !== null && stored !== this.#text && stored !== text) this.#keepCopy(stored, "other window");
    this.#text = text;
    save(this.prefix + this.key, text === this.shipped.get(this.key)?.text ? null : text);
    this.#refresh();
  }

  // The key of a new file. A name that is taken gets a number, so that nothing is overwritten.
  keep(name, text) {
    let key = OWN + name;
    for (let number = 2; ![null, text].includes(this.#load(key)); number++) {
      key = OWN + name.replace(/(\.\w+)?$/, ` ${number}$1`);
    }
    save(this.prefix + key, text);
    return key;
  }

  add(name, text) {
    this.open(this.keep(name, text));
  }

  #load(key) {
    return load(this.prefix + key);
  }

  #textOf(key) {
    return this.#load(key) ?? this.shipped.get(key)?.text ?? null;
  }

  #keepCopy(text, why) {
    return this.keep(this.name.split("/").pop().replace(/(\.\w+)?$/, ` (${why})$1`), text);
  }

  // The file in which the last Reset of the present text left the work, unless that work is back.
  get #replaced() {
    const key = this.#load(`replaced:${this.key}`);
    return key && ![null, this.#text].includes(this.#load(key)) ? key : null;
  }

  #replaceBy(text) {
    this.edit(text);
    this.show(text, false);
  }

  #reset() {
    const work = this.#text;
    this.#replaceBy(this.shipped.get(this.key).text); // first, so that there is room for the copy
    save(`${this.prefix}replaced:${this.key}`, this.#keepCopy(work, "before reset"));
    this.#refresh();
  }

  #restore() {
    const copy = this.#replaced;
    const work = this.#load(copy);
    save(this.prefix + copy, null);
    save(`${this.prefix}replaced:${this.key}`, null);
    if (this.#load(this.key) !== null) this.#keepCopy(this.#text, "after reset");
    this.#replaceBy(work);
  }

  #remove() {
    if (!confirm(`Remove ${this.name} from this browser? This cannot be undone.`)) return;
    save(this.prefix + this.key, null);
    this.open(null);
  }

  #refresh() {
    // Edits to a text that is no longer shipped are the user's files too.
    const stored = [OWN, SHIPPED].flatMap((kind) => keys(this.prefix + kind)).map((key) => key.slice(this.prefix.length));
    const entries = [
      ...stored.filter((key) => !this.shipped.has(key)).map((key) => ["Your files", nameOf(key), key]),
      ...[...this.shipped].map(([key, { group, title }]) => [group, title + (stored.includes(key) ? " (edited)" : ""), key]),
    ];
    if (this.listed !== String(entries)) {
      this.listed = String(entries);
      const groups = new Map(entries.map(([label]) => [label, element("optgroup", { label })]));
      for (const [group, title, key] of entries) groups.get(group).append(new Option(title, key));
      this.menu.replaceChildren(...groups.values());
    }
    this.menu.value = this.key;
    const { reset, restore, remove } = this.buttons;
    remove.hidden = this.shipped.has(this.key);
    reset.hidden = !remove.hidden;
    reset.disabled = !stored.includes(this.key);
    restore.hidden = !this.#replaced;
  }
}
