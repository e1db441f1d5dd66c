// The page of sentences, and the words that are selected in it.

import { byId, element } from "./page.js";

const HUES = 7;
const EFFECTS = { fixed: "▲ fixed", broken: "▼ broken" };

export class Sentences {
  #list = byId("sentences");
  #sentences = [];
  #dragging = false;
  #onSelect;
  labels = [];
  selection = null; // a sentence as it was shown, and the first and the last word chosen in it

  constructor(onSelect) {
    this.#onSelect = onSelect;
    this.#list.addEventListener("mousedown", (event) => this.#press(event));
    this.#list.addEventListener("mouseover", (event) => this.#drag(event));
    this.#list.addEventListener("keydown", (event) => this.#key(event));
    document.addEventListener("mouseup", () => { this.#dragging = false; });
  }

  get words() {
    if (!this.selection) return null;
    const { sentence, anchor, head } = this.selection;
    return { sentence: sentence.number, start: Math.min(anchor, head), end: Math.max(anchor, head) + 1 };
  }

  show(sentences, labels) {
    [this.#sentences, this.labels] = [sentences, labels];
    const rows = sentences.map((sentence, row) => this.#row(sentence, row));
    this.#list.replaceChildren(...rows.length ? rows : [element("p", { class: "empty" }, "No sentence passes the filters.")]);
    if (this.selection) this.selection.sentence = sentences[this.#selectedRow()] ?? this.selection.sentence;
    this.#markSelection();
  }

  #row(sentence, row) {
    const words = sentence.words.map((word, at) => element("span", { class: "word", "data-at": at }, word));
    const pieces = words.map((word) => element("span", { class: "piece" }, word));
    const tag = ([start, end], kind, text, title) =>
      element("span", { class: `tag ${kind}`, "data-at": start, "data-last": end - 1, title }, text);
    for (const [start, end] of sentence.hits) words.slice(start, end).forEach((word) => word.classList.add("hit"));
    for (const { start, end, label, verdict } of sentence.found.toReversed()) {
      const wrong = verdict && verdict !== "right";
      for (const piece of pieces.slice(start, end)) piece.classList.add("found", `hue${this.labels.indexOf(label) % HUES}`);
      pieces[start].classList.add("opens");
      pieces[end - 1].classList.add("closes");
      pieces[end - 1].append(tag([start, end], wrong ? "label wrong" : "label", wrong ? `${label} ✗` : label, verdict));
    }
    const notes = words.map(() => []);
    for (const { start, end, label, verdict, marked } of sentence.gold.filter((entity) => entity.verdict !== "right")) {
      for (const piece of pieces.slice(start, end)) piece.classList.add("gold");
      const wanted = marked ? `${label} “${marked}”` : label;
      notes[end - 1].push(tag([start, end], "wanted", `${verdict === "missed" ? "missed" : "gold"} ${wanted}`, verdict));
    }
    for (const { change, effect, old: [old], new: [now] } of sentence.changes) {
      const was = old && (change === "resized" ? `was ${sentence.words.slice(old[0], old[1]).join(" ")}` : `was ${old[2]}`);
      const text = [EFFECTS[effect], was || "new"].filter(Boolean).join(", ");
      notes[(now ?? old)[1] - 1].push(tag(now ?? old, `change ${EFFECTS[effect] ? effect : ""}`, text, change));
    }
    // A space inside an entity belongs to its piece, so that the highlight has no gaps.
    const text = pieces.flatMap((piece, at) => {
      const goesOn = piece.classList.contains("found") && !piece.classList.contains("closes") && !notes[at].length;
      if (goesOn) piece.append(" ");
      return [piece, ...notes[at], !goesOn && " "];
    });
    const name = element("span", { class: "id", title: sentence.id }, sentence.number + 1, !sentence.labelled && " ?");
    return element("div", { class: "sentence", "data-row": row }, name, element("p", { dir: "auto" }, text));
  }

  #selectedRow = () => this.#sentences.findIndex(({ number }) => number === this.selection?.sentence.number);

  #markSelection() {
    for (const marked of this.#list.querySelectorAll(".selected")) marked.classList.remove("selected");
    const row = this.#list.children[this.#selectedRow()];
    if (!row) return;
    const chosen = [...row.querySelectorAll(".word")].slice(this.words.start, this.words.end);
    for (const part of [row, ...chosen]) part.classList.add("selected");
  }

  #select(sentence, anchor, head) {
    this.selection = { sentence, anchor, head };
    this.#markSelection();
    this.#onSelect();
  }

  #target(event) {
    const target = event.target.closest("[data-at]");
    const sentence = target && this.#sentences[target.closest(".sentence").dataset.row];
    return target && { sentence, at: Number(target.dataset.at), last: target.dataset.last };
  }

  /** A click takes a whole entity, a second click one word of it. */
  #press(event) {
    const target = this.#target(event);
    if (!target || event.button) return;
    const { sentence, at, last } = target;
    const entity = [...sentence.found, ...sentence.gold].find(({ start, end }) => start <= at && at < end);
    if (event.shiftKey && this.selection?.sentence.number === sentence.number) this.#select(sentence, this.selection.anchor, at);
    else if (last !== undefined) this.#select(sentence, at, Number(last));
    else if (entity && event.detail < 2) this.#select(sentence, entity.start, entity.end - 1);
    else this.#select(sentence, at, at);
    this.#dragging = target;
  }

  #drag(event) {
    const target = this.#dragging && this.#target(event);
    if (target?.sentence?.number !== this.#dragging?.sentence?.number || !target || target.last !== undefined) return;
    this.#select(target.sentence, this.#dragging.at, target.at);
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.#sentences.length) return;
    const row = this.#selectedRow(), step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key.toLowerCase() === "e") this.#nextEntity(row, event.shiftKey);
    else if (!step) return;
    else if (row < 0 || event.key === "ArrowUp" || event.key === "ArrowDown") {
      this.#select(this.#sentences[row < 0 ? 0 : row + step] ?? this.#sentences[row], 0, 0);
    } else {
      const { sentence, anchor } = this.selection;
      const head = Math.max(0, Math.min(this.selection.head + step, sentence.words.length - 1));
      this.#select(sentence, event.shiftKey ? anchor : head, head);
    }
    event.preventDefault();
    this.#list.querySelector(".word.selected")?.scrollIntoView({ block: "nearest" });
  }

  #nextEntity(row, backward) {
    const order = (one, other) => one[0] - other[0] || one[1] - other[1] || one[2] - other[2];
    const places = this.#sentences.flatMap(({ found, gold }, at) => [...found, ...gold].map(({ start, end }) => [at, start, end]));
    const here = row < 0 ? [-1, 0, 0] : [row, this.words.start, this.words.end];
    places.sort(order);
    const next = backward ? places.findLast((place) => order(place, here) < 0) : places.find((place) => order(place, here) > 0);
    if (next) this.#select(this.#sentences[next[0]], next[1], next[2] - 1);
  }
}
