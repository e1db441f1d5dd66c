// The page of sentences, and the words that are selected in it. Nothing stays selected in a sentence that is not listed.

import { byId, hint, on } from "../dom.js";
import { filters, state, subscribe, sync } from "../store.js";
import { boxedIn, sentenceRow } from "./sentence-row.js";

const list = byId("sentences"), listeners = [];
let selection = null; // a sentence's number, and the first and the last word chosen in it
let arriving = null; // given the next page's sentences, this finds the one to select
let dragging = null, edition, listed, isTurning = false;

/** Calls the listener when the selection changes, with whether the mouse changed it. */
export const onSelect = (listener) => listeners.push(listener);

const sentences = () => state.page.sentences;
const look = () => ({ labels: state.labels, hasResult: state.hasResult, compare: byId("compare").checked });
const rowOf = (number) => sentences().findIndex((sentence) => sentence.number === number);
export const selectedSentence = () => sentences()[rowOf(selection?.number)];

/** The selected words as the server takes them, or null. */
export function selectedWords() {
  if (!selection) return null;
  const { number, anchor, head } = selection;
  return { edition, sentence: number, start: Math.min(anchor, head), end: Math.max(anchor, head) + 1 };
}

export function entitiesIn(sentence) {
  const boxed = boxedIn(sentence, look());
  return boxed === sentence.gold ? boxed : [...boxed, ...sentence.gold];
}

function mark() {
  for (const marked of list.querySelectorAll(".selected")) marked.classList.remove("selected");
  const row = list.children[rowOf(selection?.number)], words = selectedWords();
  if (row) [row, ...[...row.querySelectorAll(".word")].slice(words.start, words.end)].forEach((part) => part.classList.add("selected"));
}

export function select(sentence, anchor = 0, head = anchor, byMouse = false) {
  selection = sentence ? { number: sentence.number, anchor, head } : null;
  mark();
  if (!byMouse) scrollToSelection();
  listeners.forEach((listener) => listener(byMouse));
}

function scrollToSelection() {
  for (const part of [".sentence.selected", ".word.selected"]) list.querySelector(part)?.scrollIntoView({ block: "nearest" });
}

/** Tells whether the selection is visible. If it was scrolled away, it comes back. */
export function isInSight() {
  const word = list.querySelector(".word.selected")?.getBoundingClientRect(), frame = list.getBoundingClientRect();
  if (word && word.bottom > frame.top && word.top < frame.bottom) return true;
  scrollToSelection();
  return false;
}

/** Goes to another page if there is one, and then selects the sentence that `choose` finds in it. */
export function turnPage(step, choose = null) {
  const { size, total } = state.page, first = filters.first + step * size;
  if (first < 0 || first >= total) return;
  [filters.first, arriving, isTurning] = [first, choose, true];
  select(null);
  sync();
}

/** Goes to a sentence, whether or not it passes the filters. */
export function reveal(number) {
  Object.assign(filters, { kept: [...filters.kept, number], focus: number });
  if (selection?.number === number) scrollToSelection();
  else arriving = (page) => page.find((sentence) => sentence.number === number);
  sync();
}

export function moveBySentences(step) {
  if (isTurning) return;
  const row = rowOf(selection?.number), next = sentences()[row < 0 ? 0 : row + step];
  if (next) select(next);
  else turnPage(step, (page) => page.at(step > 0 ? 0 : -1));
}

/** Moves right or left, which in right-to-left text is backward or forward. */
export function moveByWords(step, extend) {
  if (!selection) return moveBySentences(1);
  const sentence = selectedSentence(), sign = list.querySelector(".sentence.selected p").dir === "rtl" ? -1 : 1;
  const head = Math.max(0, Math.min(selection.head + sign * step, sentence.words.length - 1));
  select(sentence, extend ? selection.anchor : head, head);
}

export function moveByEntities(step) {
  if (isTurning) return;
  const order = (one, other) => one[0] - other[0] || one[1] - other[1] || one[2] - other[2];
  const places = sentences().flatMap((sentence, row) => entitiesIn(sentence).map(({ start, end }) => [row, start, end])).sort(order);
  const words = selectedWords(), here = words ? [rowOf(words.sentence), words.start, words.end] : [-1, 0, 0];
  const next = step < 0 ? places.findLast((place) => order(place, here) < 0) : places.find((place) => order(place, here) > 0);
  if (next) select(sentences()[next[0]], next[1], next[2] - 1);
  else turnPage(step, (page) => page.at(step > 0 ? 0 : -1));
}

function targetOf(event) {
  const target = event.target.closest("[data-at]"), row = event.target.closest(".sentence");
  return row && { sentence: sentences()[rowOf(Number(row.dataset.number))], at: Number(target?.dataset.at ?? 0), last: target?.dataset.last, isWord: Boolean(target) };
}

/** A click takes a whole entity, and a second click one word of it. */
function press(event) {
  const target = targetOf(event);
  if (!target || event.button) return;
  const { sentence, at, last } = target, entity = entitiesIn(sentence).find(({ start, end }) => start <= at && at < end);
  if (event.shiftKey && selection?.number === sentence.number) select(sentence, selection.anchor, at, true);
  else if (last !== undefined) select(sentence, at, Number(last), true);
  else if (entity && event.detail < 2) select(sentence, entity.start, entity.end - 1, true);
  else select(sentence, at, at, true);
  dragging = target.isWord ? target : null;
}

function drag(event) {
  const target = dragging && targetOf(event);
  if (!target?.isWord || target.last !== undefined || target.sentence.number !== dragging.sentence.number) return;
  if (target.at !== dragging.at || dragging.hasMoved) select(target.sentence, dragging.at, target.at, dragging.hasMoved = true);
}

function draw() {
  list.replaceChildren(...sentences().length ? sentences().map((sentence) => sentenceRow(sentence, look())) : [hint("No sentence matches the filters.")]);
  mark();
}

subscribe(({ corpus, isProposal }, isFresh) => {
  if (edition === undefined) byId("compare").checked = corpus.reviewed === corpus.sentences;
  const { kept, focus, ...chosen } = filters, isNewList = isFresh && listed !== JSON.stringify([chosen, isProposal]);
  // Errors and changes can be seen only beside the grammar's entities.
  if (isNewList && (isProposal || !["all", "unread", "unsure", "reviewed", "unsaved"].includes(filters.kind))) byId("compare").checked = true;
  if (edition !== corpus.edition || !selectedSentence()) selection = null;
  edition = corpus.edition;
  draw();
  if (!isFresh) return;
  [listed, isTurning] = [JSON.stringify([chosen, isProposal]), false];
  if (isNewList) list.scrollTop = 0;
  if (arriving) select(arriving(sentences()));
  arriving = null;
});

on("compare", "change", draw);
on("sentences", "mousedown", press);
on("sentences", "mouseover", drag);
document.addEventListener("mouseup", () => { dragging = null; });
