// The editor and its tabs. It sends what is typed to the server, and takes any text that the server has instead.

import * as cm from "../vendor/codemirror.js";
import { baseName, button, byId, download, element, on, showTabs } from "../dom.js";
import { act, connect, state, subscribe, sync } from "../store.js";
import { toast } from "../toast.js";
import { newState, replacement } from "./codemirror-setup.js";

const PAUSE_BEFORE_RUN = 10; // milliseconds
const OUTDATED = -1; // as a revision, this tells the server that a text lacks the last change on disk

// By path: the server's description, the editor's `state`, how many edits were `typed` and `sent`, and the texts that
// a change on disk has `replaced`.
const files = new Map();
const openListeners = [];
let timer, main;

export const view = new cm.EditorView({ parent: byId("editor") });
export let openPath = null;
export const onOpen = (listener) => openListeners.push(listener);

const isUnsent = (file) => file.typed !== file.sent;
const textOf = (file) => file.state.doc.toString();
export const hasUnsent = () => [...files.values()].some(isUnsent);

function noteUpdate(file, update) {
  file.state = update.state;
  if (!update.docChanged || update.transactions.some((step) => step.isUserEvent("reload"))) return;
  file.typed += 1;
  const isUndo = update.transactions.some((step) => step.isUserEvent("undo"));
  if (isUndo && file.replaced.has(textOf(file))) file.outdatedAt = file.typed;
  document.body.dataset.state = "busy";
  drawTabs();
  clearTimeout(timer);
  timer = setTimeout(sync, PAUSE_BEFORE_RUN);
}

function outgoing() {
  const entries = (value, list = [...files.values()]) => Object.fromEntries(list.map((file) => [file.path, value(file)]));
  return {
    revisions: entries((file) => (file.outdatedAt > file.sent ? OUTDATED : file.revision)),
    texts: entries(textOf, [...files.values()].filter(isUnsent)),
    typed: entries((file) => file.typed),
  };
}

function incoming(described, sent) {
  for (const { text, revision, ...description } of described) {
    const { path } = description;
    if (!files.has(path)) {
      const file = { typed: 0, sent: 0, outdatedAt: 0, replaced: new Set(), revision };
      files.set(path, Object.assign(file, { state: newState({ ...description, text }, (update) => noteUpdate(file, update)) }));
    }
    const file = Object.assign(files.get(path), description, { sent: sent.typed[path] ?? 0 });
    // Keystrokes made meanwhile go out with the old revision, so the server knows what they were made on.
    if (text !== null && isUnsent(file)) continue;
    if (text !== null && text !== textOf(file)) replace(file, text);
    file.revision = revision;
  }
}

function replace(file, text) {
  if (file.loadedAt > file.revision) file.replaced.add(textOf(file));
  if (file.path === openPath) view.dispatch(replacement(file.state, text));
  else file.state = file.state.update(replacement(file.state, text)).state;
}

function open(path) {
  if (path === openPath) return;
  openPath = path;
  view.setState(files.get(path).state);
  drawTabs();
  byId("files").querySelector("[aria-selected=true]").scrollIntoView({ block: "nearest", inline: "nearest" });
  openListeners.forEach((listener) => listener());
}

export function focusFile(path, line) {
  open(path);
  view.focus();
  if (!line) return;
  const { from, to } = view.state.doc.line(Math.min(line, view.state.doc.lines));
  view.dispatch({ selection: { anchor: to }, effects: cm.EditorView.scrollIntoView(from, { y: "center" }) });
}

/** A place in a file, as a button if the file is open here. */
export function link(path, line) {
  if (!files.has(path)) return element("span", { class: "place", title: path }, `${baseName(path)}:${line}`);
  return button(`${files.get(path).title}:${line}`, (event) => {
    event.preventDefault();
    focusFile(path, line);
  }, { class: "place" });
}

/** A file exactly as it is in the editor. */
export function copyOf(path) {
  const file = files.get(path);
  return { name: baseName(path), text: textOf(file), isEdited: file.edited || isUnsent(file) };
}

function drawTabs() {
  const isEdited = (file) => file.edited || isUnsent(file), file = files.get(openPath);
  const tabs = [...files.values()].map((own) => [own.path, own.title.replace(/\.grammar$/, "") + (isEdited(own) ? " •" : "")]);
  showTabs(byId("files"), tabs, openPath, open);
  Object.assign(byId("save"), {
    textContent: file.writable ? "Save" : "Download",
    title: file.writable ? "" : "The studio cannot save this file. Start it with --edit FILE",
    className: file.writable ? "primary" : "",
    disabled: file.writable && !isEdited(file),
  });
}

export async function saveGrammar() {
  const { path, writable } = files.get(openPath);
  if (!writable && state.problems.length) return download(copyOf(path)); // its references cannot be followed
  const answer = await act(writable ? "save" : "download", { path });
  if (answer && !writable) download(answer);
  if (answer?.name?.endsWith(".zip")) toast(`${answer.name} has the edited files, and the grammars that use them.`);
}

connect({ outgoing, incoming, hasUnsent });
subscribe(() => {
  if (main !== state.main) open(main = state.main);
  drawTabs();
});
on("save", "click", saveGrammar);
