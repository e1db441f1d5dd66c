// Ties the editor, the sentences and the inspector to the server.

import { Editor } from "./editor.js";
import { ask, button, byId, download, element, latest, notify, number, percent, refill, showTabs } from "./page.js";
import { reasonRows, scoreTables, treeRows } from "./panels.js";
import { Sentences } from "./sentences.js";

// In milliseconds. Reasons and warnings wait for a pause in typing, so that they never hold up a result.
const PAUSE_BEFORE_RUN = 10, PAUSE_BEFORE_PANEL = 300, PAUSE_BEFORE_CHECK = 1200, PAUSE_BETWEEN_LOOKS = 1500;
const KINDS = {
  all: "All sentences", errors: "Any error", "wrong type": "Wrong type", "wrong boundaries": "Wrong boundaries",
  "wrong type and boundaries": "Both wrong", spurious: "Spurious", missed: "Missed",
  changed: "Changed since saved", fixed: "Fixed", broken: "Broken", unlabelled: "Without labels",
};
const PANELS = [["why", "Why"], ["scores", "Scores"], ["tree", "Decisions"], ["corpus", "Corpus"]];

const view = { kind: "all", label: null, pattern: "", lines: null, first: 0, pinned: null, allLabelled: null };
const openBranches = new Map();
let project = {}, shown = null, panel = "why", treePhase = null;
let working = null; // the unsaved texts of the last grammar that compiled
let runTimer, panelTimer, checkTimer, editedAt;

const editor = new Editor(() => {
  editedAt = performance.now();
  document.body.dataset.state = "busy";
  [runTimer, panelTimer, checkTimer].forEach(clearTimeout);
  runTimer = setTimeout(refresh, PAUSE_BEFORE_RUN);
});
const sentences = new Sentences(() => {
  panel = "why";
  byId("panel").scrollTop = 0;
  showLabelling();
  showPanel();
});

const isCurrent = (texts) => JSON.stringify(texts) === JSON.stringify(editor.texts());

const refresh = latest(async () => {
  const texts = editor.texts(), started = editedAt;
  const answer = await ask("edit", { texts, view });
  if (answer.view) working = texts;
  // While the grammar is half typed, the last one that compiled stays on show.
  const fresh = answer.view ?? await ask("view", { texts: working, view }).catch(() => ask("view", { texts: (working = null), view }));
  if (!fresh.paths.every(editor.has)) await look();
  showView(fresh);
  if (!isCurrent(texts)) return;
  panelTimer = setTimeout(showPanel, started && panel !== "scores" ? PAUSE_BEFORE_PANEL : 0);
  document.body.dataset.state = answer.view ? "current" : "stale";
  if (started || !answer.view) editor.showProblems(answer.problems);
  if (started) byId("timing").textContent = answer.view ? `${Math.round(performance.now() - started)} ms` : "showing the last grammar that worked";
  if (started && answer.view) checkTimer = setTimeout(check, PAUSE_BEFORE_CHECK);
  if (started === editedAt) editedAt = null;
});

const check = latest(async () => {
  const texts = working, { problems } = await ask("check", { texts }).catch(() => ({ problems: [] }));
  if (isCurrent(texts)) editor.showProblems(problems);
});

/** Notices files that other programs have changed: grammars, and the lexicons that they read. */
async function look() {
  const answer = await ask("project", { known: project.state });
  if (!answer.files) return false;
  project = answer;
  view.allLabelled ??= project.allLabelled;
  editor.load(project.files);
  document.title = `${project.files[0]?.name} · ${project.corpus} · rulenerc studio`;
  return true;
}

const watch = latest(async () => {
  const changed = await look().catch((failure) => notify(failure.message, ...editor.copyButtons()));
  if (!changed) return;
  editedAt = performance.now();
  await refresh();
});

function filter(changes) {
  Object.assign(view, { first: 0, pinned: null }, changes);
  byId("sentences").scrollTop = 0;
  refresh();
}

function narrow(lines, name) {
  byId("narrowed").textContent = `${name} ×`;
  byId("pattern").value = "";
  filter({ lines, pattern: "" });
}

function showView(fresh) {
  shown = fresh;
  const { summary, page } = fresh;
  // New labels go last, so that the others keep their keys and colours.
  const labels = [...new Set([...sentences.labels.filter((label) => fresh.labels.includes(label)), ...fresh.labels])];
  showScores(summary);
  const options = (items, current) => items.map(([value, text]) => element("option", { value, selected: value === current }, text));
  const kinds = Object.entries(KINDS).filter(([kind]) => summary.kinds[kind] || kind === view.kind);
  refill(byId("kind"), options(kinds.map(([kind, text]) => [kind, `${text} (${number(summary.kinds[kind])})`]), view.kind));
  refill(byId("label"), options([["", "Any label"], ...labels.map((label) => [label, label])], view.label));
  const last = Math.min(page.first + page.size, page.total);
  view.first = page.first;
  byId("range").textContent = `${number(Math.min(page.first + 1, last))}–${number(last)} of ${number(page.total)}`;
  byId("earlier").disabled = !page.first;
  byId("later").disabled = last >= page.total;
  byId("narrowed").hidden = !view.lines;
  Object.assign(byId("search-problem"), { hidden: !fresh.searchProblem, textContent: fresh.searchProblem });
  sentences.show(page.sentences, labels);
  showLabelling();
}

function showScores({ scores, saved, effects, changes, found }) {
  const figure = (name, value, ...rest) => element("span", { class: "figure" }, name, " ", element("b", {}, value), ...rest);
  const gain = saved ? scores.f1 - saved.f1 : 0;
  const delta = gain !== 0 && element("span", { class: gain > 0 ? "holds" : "fails" }, ` ${gain > 0 ? "▲ +" : "▼ −"}${percent(Math.abs(gain))}`);
  refill(byId("scores"), scores
    ? [figure("F1", percent(scores.f1), delta), figure("precision", percent(scores.precision)), figure("recall", percent(scores.recall))]
    : [figure("entities", number(found))]);
  const chip = (kind, text) => button(text, () => filter({ kind }), { class: `chip ${kind}`, "data-key": kind });
  const changed = Object.entries(changes).filter(([, count]) => count).map(([name, count]) => `${number(count)} ${name}`);
  refill(byId("changes"), changed.length ? [
    "Since saved:", effects?.fixed > 0 && chip("fixed", `▲ ${number(effects.fixed)} fixed`),
    effects?.broken > 0 && chip("broken", `▼ ${number(effects.broken)} broken`), chip("changed", changed.join(", ")),
  ] : []);
}

const showPanel = latest(async () => {
  showTabs(byId("panels"), PANELS, panel, (chosen) => {
    panel = chosen;
    showPanel();
  });
  if (!shown) return;
  const content = await { why: whyPanel, scores: scoresPanel, tree: treePanel, corpus: corpusPanel }[panel]()
    .catch((failure) => [hint(failure.message)]);
  refill(byId("panel"), content);
});

const hint = (text) => element("p", { class: "empty" }, text);
const scoresPanel = async () => scoreTables(shown.summary, editor, narrow);

async function whyPanel() {
  if (!sentences.words) return [hint("Click a name to see why it was found. Select other words to see why they were not.")];
  if (!working) return [hint("The grammar has to compile first.")];
  const { reasons } = await ask("why", { texts: working, ...sentences.words, judged: sentences.selection.sentence.labelled });
  return reasonRows(reasons, editor);
}

async function treePanel() {
  if (!shown.decisions.length) return [hint("The grammar has no phase of decisions.")];
  const [phase] = shown.decisions.find(([, name]) => name === treePhase) ?? shown.decisions.at(-1);
  const { path, children } = await ask("tree", { texts: working, phase });
  const choose = (event) => {
    treePhase = event.target.value;
    showPanel();
  };
  const options = shown.decisions.map(([at, name]) => element("option", { value: name, selected: at === phase }, `phase ${name}`));
  const judged = Boolean(shown.summary.scores) && view.allLabelled;
  return [
    element("select", { "aria-label": "Phase", "data-key": "phase", onchange: choose }, options),
    treeRows(children, { path, phase, judged, editor, narrow, opened: openBranches }, treePhase ?? ""),
  ];
}

async function corpusPanel() {
  const unlabelled = shown.summary.kinds.unlabelled;
  const onchange = (event) => filter({ allLabelled: event.target.checked, first: view.first });
  return [
    element("p", {}, `${project.corpus} has ${number(project.sentences)} sentences and ${number(project.tokens)} tokens. `,
      project.obstacle ? `Its format cannot hold labels: ${project.obstacle}.` : `Labels are saved in ${project.target}.`),
    element("p", {}, element("label", {}, element("input", { type: "checkbox", id: "all-labelled", "data-key": "all", checked: view.allLabelled, onchange }),
      " The whole corpus is labelled. Otherwise only sentences that have a label, or that you have accepted, are scored.")),
    element("p", {}, button(`Accept the grammar's entities in the ${number(unlabelled)} sentences without labels`,
      () => relabel("accept", { texts: working, sentence: null }), { id: "accept-all", disabled: !unlabelled || !working || view.allLabelled })),
    element("p", {}, button("Download a copy with its labels", copyLabels)),
  ];
}

function showLabelling() {
  const { words } = sentences;
  byId("selection").textContent = words ? `“${sentences.selection.sentence.words.slice(words.start, words.end).join(" ")}”` : "Select words";
  const choice = (label, key, text) => button([text, key !== null && element("kbd", {}, key)], () => setLabel(label), { disabled: !words, "data-key": `is ${label}` });
  refill(byId("label-buttons"), [...sentences.labels.map((label, at) => choice(label, at < 9 ? at + 1 : null, label)), choice("", 0, "none")]);
  byId("accept").disabled = !(words && working);
  byId("new-label").disabled = !words;
  byId("undo").disabled = !shown.canUndo;
  byId("save-labels").disabled = !shown.unsavedLabels;
}

async function relabel(question, content) {
  view.pinned = sentences.words?.sentence ?? null; // so that it stays in sight once its error is gone
  await ask(question, content).then(refresh, (failure) => notify(failure.message));
}

const setLabel = (label) => sentences.words && relabel("label", { ...sentences.words, label });
const accept = () => sentences.words && working && relabel("accept", { texts: working, sentence: sentences.words.sentence });
const copyLabels = async () => download("labels.conllu", (await ask("copy_labels")).text);
const saveLabels = () => ask("save_labels").then(refresh, (failure) => notify(failure.message, button("Download a copy", copyLabels)));
const turnPage = (pages) => filter({ first: view.first + pages * shown.page.size });
const on = (id, type, listener) => byId(id).addEventListener(type, listener);

on("kind", "change", (event) => filter({ kind: event.target.value }));
on("label", "change", (event) => filter({ label: event.target.value || null }));
on("pattern", "input", (event) => filter({ pattern: event.target.value, lines: null }));
on("narrowed", "click", () => filter({ lines: null }));
on("earlier", "click", () => turnPage(-1));
on("later", "click", () => turnPage(1));
on("accept", "click", accept);
on("undo", "click", () => relabel("undo"));
on("save-labels", "click", saveLabels);
on("help-button", "click", () => byId("help").showModal());
on("new-label", "keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.value.trim()) return;
  setLabel(target.value.trim());
  target.value = "";
  byId("sentences").focus();
});
on("sentences", "keydown", (event) => {
  const label = ["", ...sentences.labels][/^\d$/.test(event.key) ? event.key : -1];
  const action = label !== undefined ? () => setLabel(label) : {
    a: accept, u: () => relabel("undo"), delete: () => setLabel(""), pagedown: () => turnPage(1), pageup: () => turnPage(-1),
  }[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
document.addEventListener("keydown", (event) => {
  const pane = event.altKey && !event.ctrlKey && { 1: editor.view, 2: byId("sentences"), 3: byId("panel") }[event.key];
  if (pane) pane.focus();
  else if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
  else if (shown?.unsavedLabels && !byId("grammar").contains(document.activeElement)) saveLabels();
  else editor.save();
  event.preventDefault();
});
window.addEventListener("beforeunload", (event) => {
  if (Object.keys(editor.texts()).length) event.preventDefault();
});

showPanel();
await watch();
setInterval(() => document.hidden || watch(), PAUSE_BETWEEN_LOOKS);
