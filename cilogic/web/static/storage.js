// What the browser keeps. Work is shared by all windows, which follow each other. What a window shows is its own.

import { alertOf } from "./dom.js";

// One web space may hold several sites, whose sheets have the same names.
const folder = new URL(".", location.href).pathname;
const PREFIX = folder === "/" ? "cilogic:" : `cilogic${folder}:`;
const unsaved = new Map(); // what the browser refused to keep still lasts as long as the page

function attempt(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

export const load = (key) =>
  unsaved.has(key) ? unsaved.get(key) : attempt(() => localStorage.getItem(PREFIX + key), null);

export function save(key, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, value);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
  alertOf("storage", unsaved.size && "This browser will not keep your latest work. Download it before you leave.");
}

export function keys(start) {
  const stored = attempt(() => Object.keys(localStorage), []).filter((key) => key.startsWith(PREFIX));
  const all = new Set([...stored.map((key) => key.slice(PREFIX.length)), ...unsaved.keys()]);
  return [...all].filter((key) => key.startsWith(start) && load(key) !== null).sort();
}

// A choice of this window's, such as its sheet. A new window starts with the choice that was last made in any.
export const loadChoice = (key) => attempt(() => sessionStorage.getItem(PREFIX + key), null) ?? load(key);

export function saveChoice(key, value) {
  attempt(() => sessionStorage.setItem(PREFIX + key, value));
  attempt(() => localStorage.setItem(PREFIX + key, value));
}

// A page that was asleep has missed the other windows' changes, so it also catches up before it can be typed in.
export function whenChangedElsewhere(catchUp) {
  for (const event of ["storage", "pageshow", "focus"]) addEventListener(event, () => catchUp());
}

addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
