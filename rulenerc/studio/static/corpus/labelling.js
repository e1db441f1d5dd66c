// The commands that change labels, and their bar of buttons.

import { button, byId, element, number, on, refill } from "../dom.js";
import { act, filters, state, subscribe } from "../store.js";
import { toast } from "../toast.js";
import { hueOf } from "./sentence-row.js";
import { isInSight, moveBySentences, onSelect, reveal, selectedSentence, selectedWords } from "./sentences.js";

/** Sends a command about the selection, if that is visible, and tells whether it did. */
function command(question, more = () => ({})) {
  if (state.corpus.obstacle) return toast(state.corpus.obstacle, true);
  if (!isInSight()) return false;
  const { edition, sentence, start, end } = selectedWords();
  if (!filters.kept.includes(sentence)) filters.kept = [...filters.kept, sentence];
  act(question, { edition, sentence, ...more({ start, end }) });
  return true;
}

export const setLabel = (label) => label !== undefined && command("label", (words) => ({ ...words, label }));
export const accept = () => command("accept") && moveBySentences(1);
export const take = () => command("take");
export const markUnread = () => command("unread");
export const saveLabels = () => act("save_labels");

export async function undo() {
  const answer = await act("undo");
  if (Number.isInteger(answer?.sentence)) reveal(answer.sentence);
}

function draw() {
  const words = selectedWords(), sentence = selectedSentence(), { labels, corpus } = state;
  const choice = (label, digit, text) => button([text, digit < 10 && element("kbd", {}, digit)], () => setLabel(label), {
    disabled: !words, "data-key": `is ${label}`, class: label && "hued", style: label && hueOf(label, labels),
  });
  byId("selection").textContent = words ? sentence.words.slice(words.start, words.end).join(" ") : "Select words";
  refill(byId("label-buttons"), [...labels.map((label, at) => choice(label, at + 1, label)), choice("", 0, "none")]);
  for (const id of ["new-label", "accept", "to-lexicon", "to-example"]) byId(id).disabled = !words;
  byId("take").disabled = !(words && state.hasResult);
  byId("unread").disabled = !sentence?.reviewed;
  byId("undo").disabled = !corpus.canUndo;
  byId("save-labels").disabled = !corpus.unsaved;
  byId("save-labels").textContent = corpus.unsaved ? `Save labels (${number(corpus.unsaved)})` : "Save labels";
  byId("obstacle").textContent = corpus.obstacle && `Labelling is off. ${corpus.obstacle}`;
  byId("labelling").classList.toggle("off", Boolean(corpus.obstacle));
}

subscribe(draw);
onSelect(draw);
for (const [id, action] of Object.entries({ accept, take, unread: markUnread, undo, "save-labels": saveLabels })) on(id, "click", action);
// The keys keep working after a click on a button.
on("labelling", "mousedown", (event) => {
  if (!event.target.closest("button")) return;
  event.preventDefault();
  byId("sentences").focus();
});
on("new-label", "keydown", ({ key, target, isComposing }) => {
  if (key !== "Enter" || isComposing || !target.value.trim() || !setLabel(target.value.trim())) return;
  target.value = "";
  byId("sentences").focus();
});
