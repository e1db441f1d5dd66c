// How the editor behaves, and how a new text replaces its own.

import * as cm from "../vendor/codemirror.js";
import { ask } from "../server.js";
import { grammarLanguage } from "./language.js";

export function newState({ path, title, text }, onUpdate) {
  return cm.EditorState.create({
    doc: text,
    extensions: [
      cm.lintGutter(), cm.lineNumbers(), cm.history(), cm.drawSelection(), cm.highlightActiveLine(),
      cm.highlightActiveLineGutter(), cm.highlightSelectionMatches(), cm.bracketMatching(), cm.indentUnit.of("    "),
      cm.EditorView.lineWrapping, grammarLanguage,
      cm.autocompletion({ override: [(context) => complete(path, context)], selectOnOpen: false, icons: false }),
      cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap, ...cm.lintKeymap, cm.indentWithTab]),
      cm.EditorView.contentAttributes.of({ "aria-label": title }),
      cm.EditorView.updateListener.of(onUpdate),
    ],
  });
}

async function complete(path, context) {
  if (!context.explicit && !context.matchBefore(/[\p{L}@][\p{L}\d_]+/u)) return null;
  const line = context.state.doc.lineAt(context.pos);
  const column = [...line.text.slice(0, context.pos - line.from).normalize()].length + 1;
  const { typed, choices } = await ask("complete", { path, text: context.state.doc.toString(), line: line.number, column })
    .catch(() => ({ typed: "", choices: [] }));
  const options = choices.map(({ text, kind, detail }) => ({ label: text, detail: detail || kind }));
  return { from: context.pos - typed.length, options, validFor: /^[\p{L}\d_@]*$/u };
}

/** A transaction that changes only the part that differs, and leaves the cursor on its line. */
export function replacement(state, text) {
  const old = state.doc.toString(), shorter = Math.min(old.length, text.length);
  let from = 0, tail = 0;
  while (from < shorter && old[from] === text[from]) from += 1;
  while (tail < shorter - from && old.at(-1 - tail) === text.at(-1 - tail)) tail += 1;
  const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
  const { head } = state.selection.main, isInside = head > from && head < changes.to;
  // The event is named, or the history would merge it with what was just typed.
  return { changes, selection: isInside ? { anchor: samePlace(state.doc.lineAt(head), head, text) } : undefined, userEvent: "reload" };
}

/** The cursor's place in the nearest line that has the same text, or else in the line with the same number. */
function samePlace(line, head, text) {
  const lines = text.split("\n"), distance = (at) => Math.abs(at + 1 - line.number);
  const [nearest] = [...lines.keys()].filter((at) => lines[at] === line.text).sort((one, other) => distance(one) - distance(other));
  const at = nearest ?? Math.min(line.number, lines.length) - 1;
  return lines.slice(0, at).reduce((offset, before) => offset + before.length + 1, 0) + Math.min(head - line.from, lines[at].length);
}
