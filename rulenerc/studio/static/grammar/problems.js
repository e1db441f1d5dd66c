// The list of problems under the editor, and their underlines. Errors come with each state, and warnings after a pause.

import * as cm from "../vendor/codemirror.js";
import { byId, element, refill } from "../dom.js";
import { ask, latest } from "../server.js";
import { state, subscribe } from "../store.js";
import { hasUnsent, link, onOpen, openPath, view } from "./editor.js";

const PAUSE_BEFORE_CHECK = 800; // milliseconds; a check must never hold up a result
let problems = [], version, timer;

function show(found) {
  problems = found;
  refill(byId("problems"), problems.map(({ severity, message, hint, path, line }) => element("li", { class: severity },
    element("b", {}, severity), " ", message, hint && element("span", { class: "hint" }, hint), " ", line > 0 && link(path, line))));
  underline();
}

function underline() {
  const { doc } = view.state;
  const own = problems.filter(({ path, line }) => path === openPath && line > 0 && line <= doc.lines);
  view.dispatch(cm.setDiagnostics(view.state, own.map(({ line, column, width, severity, message, hint }) => {
    const { from, text } = doc.line(line), letters = [...text];
    const offset = (count) => from + letters.slice(0, count).join("").length;
    const start = column ? column - 1 : letters.length - [...text.trimStart()].length;
    return {
      from: offset(start), to: offset(column ? start + Math.max(width, 1) : letters.length),
      severity: severity === "note" ? "info" : severity, message: hint ? `${message}\n${hint}` : message,
    };
  })));
}

const check = latest(async () => {
  const answer = await ask("check").catch((error) => ({ grammarVersion: version, problems: [{ severity: "error", message: error.message }] }));
  if (answer.grammarVersion === version && !hasUnsent() && !state.problems.length) show(answer.problems);
});

subscribe(() => {
  if (state.grammarVersion === version || hasUnsent()) return;
  version = state.grammarVersion;
  clearTimeout(timer);
  show(state.problems);
  if (!state.problems.length) timer = setTimeout(check, PAUSE_BEFORE_CHECK);
});
onOpen(underline);
