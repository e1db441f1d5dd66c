// Draws one sentence with its marks. Each entity and each tag is isolated, so right-to-left text keeps it by its words.

import { element } from "../dom.js";

const HUES = [160, 90, 250, 315, 50, 205, 125, 285, 15];
const EFFECTS = { fixed: "▲ fixed", broken: "▼ broken" };
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

export const hueOf = (label, labels) => `--hue: ${HUES[labels.indexOf(label) % HUES.length] ?? 0}`;

/** The entities that get a box: the grammar's or, in a labelled sentence that is not compared with it, the user's. */
export function boxedIn(sentence, { compare, hasResult }) {
  const isLabelled = sentence.reviewed || sentence.gold.length > 0;
  return !hasResult || (isLabelled && !compare) ? sentence.gold : sentence.found;
}

/** The direction of most words outside names. The first word alone may be a foreign name. */
function directionOf({ words, found, gold }) {
  const isName = (at) => [...found, ...gold].some(({ start, end }) => start <= at && at < end);
  const lead = (list) => list.reduce((sum, word) => sum + (RIGHT_TO_LEFT.test(word) ? 1 : -/\p{L}/u.test(word)), 0);
  return (lead(words.filter((_, at) => !isName(at))) || lead(words)) >= 0 && words.some((word) => RIGHT_TO_LEFT.test(word)) ? "rtl" : "ltr";
}

const tag = ({ start, end }, kind, text, title) =>
  element("bdi", { class: `tag ${kind}`, "data-at": start, "data-last": end - 1, title }, text);
const withText = ({ label, marked }) => (marked ? `${label} “${marked}”` : label);

/** The tags that follow each word: the corpus's entities where they differ, and the changes. */
function notesOf(sentence, words) {
  const notes = words.map(() => []);
  for (const entity of sentence.gold.filter(({ verdict }) => verdict !== "right")) {
    words.slice(entity.start, entity.end).forEach((word) => word.classList.add("gold"));
    notes[entity.end - 1].push(tag(entity, "wanted", `${entity.verdict === "missed" ? "missed" : "gold"} ${withText(entity)}`, entity.verdict));
  }
  for (const { change, effect, old: [old], new: [now] } of sentence.changes) {
    const was = old && (change === "resized" ? `was ${sentence.words.slice(old[0], old[1]).join(" ")}` : `was ${old[2]}`);
    const [start, end] = now ?? old, text = [EFFECTS[effect], was || "new"].filter(Boolean).join(", ");
    notes[end - 1].push(tag({ start, end }, `change ${EFFECTS[effect] ? effect : ""}`, text, change));
  }
  return notes;
}

/** `look` has the `labels` in their order, and what `boxedIn` needs. */
export function sentenceRow(sentence, look) {
  const words = sentence.words.map((word, at) => element("span", { class: "word", "data-at": at }, word));
  for (const [start, end] of sentence.hits) words.slice(start, end).forEach((word) => word.classList.add("hit"));
  const boxed = boxedIn(sentence, look), isOwn = boxed === sentence.gold;
  const notes = isOwn ? words.map(() => []) : notesOf(sentence, words), waiting = [...boxed];

  function label(entity) {
    const isWrong = !isOwn && entity.verdict && entity.verdict !== "right";
    return tag(entity, isWrong ? "label wrong" : "label", withText(entity) + (isWrong ? " ✗" : ""), entity.verdict);
  }

  /** The words from `at` to `end`, with a box for each entity among them. One that crosses a box gets only its label. */
  function pieces(at, end, isOutermost) {
    const made = [];
    while (at < end) {
      while (waiting[0]?.start === at && waiting[0].end > end) notes[waiting[0].end - 1].push(label(waiting.shift()));
      const entity = waiting[0]?.start === at && waiting.shift(), next = entity ? entity.end : at + 1;
      made.push(made.length > 0 && " ", entity ? box(entity) : words[at], ...isOutermost ? notes.slice(at, next).flat() : []);
      at = next;
    }
    return made;
  }

  const box = (entity) => element("bdi", { class: "entity", style: hueOf(entity.label, look.labels) }, pieces(entity.start, entity.end, false), label(entity));
  return element("div", { class: `sentence ${sentence.reviewed ? "reviewed" : "unread"}`, "data-number": sentence.number },
    element("span", { class: "id", title: sentence.id }, sentence.number + 1),
    element("span", { class: "state", title: sentence.reviewed ? "reviewed" : "unread, and not scored" }, sentence.reviewed ? "✓" : "?"),
    element("p", { dir: directionOf(sentence) }, pieces(0, words.length, true)));
}
