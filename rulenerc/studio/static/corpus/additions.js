// The dialogs that add the selected words to a lexicon, or their sentence to a rule's examples.

import { baseName, byId, on, options, refill } from "../dom.js";
import { focusFile } from "../grammar/editor.js";
import { act } from "../store.js";
import { toast } from "../toast.js";
import { isInSight, selectedSentence, selectedWords } from "./sentences.js";

const lastLexicon = new Map(); // by label

/** Shows a dialog, and resolves to whether it was confirmed. */
function confirmed(id) {
  const dialog = Object.assign(byId(id), { returnValue: "" });
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "add"), { once: true }));
}

export async function addToLexicon() {
  if (!isInSight()) return;
  const words = selectedWords(), sentence = selectedSentence(), { lexicons } = await act("targets", words) ?? {};
  if (!lexicons) return;
  if (!lexicons.length) return toast("There is no lexicon to add to. Declare one in a grammar that the studio can save, with its file in that grammar's folder.", true);
  const label = [...sentence.gold, ...sentence.found].find(({ start, end }) => start === words.start && end === words.end)?.label ?? "";
  const chosen = () => lexicons[byId("lexicon").value];
  const usual = lexicons.findIndex(({ name }) => name === lastLexicon.get(label));
  refill(byId("lexicon"), options(lexicons.map(({ name, file }, at) => [at, file ? `${name} (${baseName(file)})` : name]),
    usual < 0 ? lexicons.findIndex(({ types }) => types.includes(label)) : usual));
  byId("entry").value = sentence.words.slice(words.start, words.end).join(" ");
  byId("lexicon").onchange = () => { byId("entry-type").value = chosen().types.length ? label : ""; };
  byId("lexicon").onchange();
  if (!await confirmed("lexicon-dialog")) return;
  lastLexicon.set(label, chosen().name);
  act("add_entry", { name: chosen().name, file: chosen().file, words: byId("entry").value, label: byId("entry-type").value.trim() });
}

export async function addAsExample() {
  if (!isInSight()) return;
  const words = selectedWords(), sentence = selectedSentence(), { rules } = await act("targets", words) ?? {};
  if (!rules) return;
  if (!rules.length) return toast("There is no rule in a grammar that the studio can save.", true);
  refill(byId("rule"), options(rules.map(({ name, phase }, at) => [at, `${name}, in phase ${phase}`]), rules.findIndex(({ found }) => found)));
  byId("example").textContent = sentence.words.join(" ");
  if (!await confirmed("example-dialog")) return;
  const { grammar, phase, name } = rules[byId("rule").value];
  const answer = await act("add_example", { grammar, phase, name, edition: words.edition, sentence: words.sentence });
  if (answer) focusFile(grammar, answer.line);
}

on("to-lexicon", "click", addToLexicon);
on("to-example", "click", addAsExample);
// A list does not submit its form by itself.
for (const id of ["lexicon", "rule"]) {
  on(id, "keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    event.target.form.querySelector("[value=add]").click();
  });
}
