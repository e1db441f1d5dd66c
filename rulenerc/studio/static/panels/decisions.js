// A phase of decisions as a tree, with the cases of each branch, line of weights and row of a table.

import { counted, element, hint, number, options, refill } from "../dom.js";
import { link } from "../grammar/editor.js";
import { ask } from "../server.js";
import { state } from "../store.js";
import { branch, sentencesButton } from "./rows.js";

const opened = new Map(); // which branches are open, so that they stay so across edits
let chosenPhase = null;

function treeRows(nodes, path, trail) {
  return nodes.map(({ key, code, line, cases, judged, right, children, more }) => {
    const own = [...trail, key], id = own.join("/");
    const share = judged ? `, ${Math.round(100 * right / judged)}% right${judged < cases ? ` of ${number(judged)} reviewed` : ""}` : "";
    const heading = [
      element("span", { class: "said" }, element("code", {}, code)),
      sentencesButton(`${number(cases)}${share}`, { path, line, cases: true }, { disabled: !cases }), link(path, line),
    ];
    const contents = () => [treeRows(children, path, own), more > 0 && branch(`and ${counted(more, "row")} with fewer cases`)];
    return branch(heading, children.length > 0 && contents, opened.get(id) ?? (trail.length <= 2 && nodes.length <= 4), (isOpen) => opened.set(id, isOpen));
  });
}

async function rowsOfChosenPhase() {
  const [phase, name] = state.decisions.find(([, own]) => own === chosenPhase) ?? state.decisions.at(-1);
  const { path, children } = await ask("tree", { phase });
  return { name, rows: treeRows(children, path, [name]) };
}

export const decisions = {
  title: "Decisions",
  isSlow: true,
  inputs: ({ grammarVersion, corpus }) => [grammarVersion, corpus.revision],
  async draw({ decisions: phases }) {
    if (!phases.length) return [hint("The grammar has no phase of decisions.")];
    const { name, rows } = await rowsOfChosenPhase(), tree = element("div", {}, rows);
    async function onchange({ target }) {
      chosenPhase = target.value;
      refill(tree, await rowsOfChosenPhase().then((found) => found.rows, (error) => [hint(error.message)]));
    }
    return [element("select", { "aria-label": "Phase", "data-key": "phase", onchange }, options(phases.map(([, own]) => [own, `phase ${own}`]), name)), tree];
  },
};
