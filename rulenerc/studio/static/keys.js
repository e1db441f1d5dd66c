// The keyboard. No key needs Alt, which types characters on macOS, or a key that laptops lack.

import { byId, on } from "./dom.js";
import { addAsExample, addToLexicon } from "./corpus/additions.js";
import { accept, markUnread, saveLabels, setLabel, take, undo } from "./corpus/labelling.js";
import { moveByEntities, moveBySentences, moveByWords, turnPage } from "./corpus/sentences.js";
import { saveGrammar, view } from "./grammar/editor.js";
import { state } from "./store.js";

const MOVES = {
  arrowleft: (shift) => moveByWords(-1, shift), arrowright: (shift) => moveByWords(1, shift),
  arrowup: () => moveBySentences(-1), arrowdown: () => moveBySentences(1), e: (shift) => moveByEntities(shift ? -1 : 1),
  n: () => turnPage(1), pagedown: () => turnPage(1), p: () => turnPage(-1), pageup: () => turnPage(-1),
};
const COMMANDS = {
  a: accept, t: take, r: markUnread, u: undo, l: addToLexicon, x: addAsExample, c: () => byId("compare").click(),
  0: () => setLabel(""), delete: () => setLabel(""), backspace: () => setLabel(""),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((digit) => [digit, () => setLabel(state.labels[digit - 1])])),
  g: () => view.focus(), i: () => byId("panel").focus(), "/": () => byId("pattern").focus(), "?": () => byId("help").showModal(),
};

/** A key's name. Where the layout has no Latin letters, or digits only with Shift, its place on the keyboard counts. */
function nameOf({ key, code, shiftKey }) {
  if (/^Digit/.test(code) && !shiftKey) return code.at(-1);
  return (/^Key/.test(code) && /^[^\0-\x7f]$/u.test(key) ? code.at(-1) : key).toLowerCase();
}

on("sentences", "keydown", (event) => {
  const name = nameOf(event), hasCommandKey = event.ctrlKey || event.metaKey;
  const action = hasCommandKey ? name === "z" && !event.shiftKey && undo : MOVES[name] ?? COMMANDS[name];
  if (!action || event.altKey || !state) return;
  event.preventDefault();
  // A key that is held down must not accept sentences that nobody has read.
  if (!event.repeat || MOVES[name]) action(event.shiftKey);
});

// This comes before the editor's own handler, which would take the key even with nothing on show to close.
document.addEventListener("keydown", (event) => {
  const closesSomething = document.querySelector("dialog[open], .cm-focused .cm-tooltip-autocomplete, .cm-panel:focus-within");
  if (event.key !== "Escape" || event.isComposing || closesSomething) return;
  event.preventDefault();
  byId("sentences").focus();
}, { capture: true });

document.addEventListener("keydown", (event) => {
  if (!state || document.querySelector("dialog[open]")) return;
  if (!(event.ctrlKey || event.metaKey) || event.altKey || nameOf(event) !== "s") return;
  if (byId("grammar").contains(document.activeElement)) saveGrammar();
  else saveLabels();
  event.preventDefault();
});
