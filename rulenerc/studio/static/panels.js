// The inspector's contents: reasons, tables of scores, and trees of decisions.

import { button, element, number, percent } from "./page.js";

const MARKS = { true: ["✓", "holds"], false: ["✗", "fails"] };
const KINDS = ["right", "type", "boundaries", "both", "spurious"];

/** A row that can be opened; its contents are built when it first is. */
function branch(heading, contents, open, onToggle = () => {}) {
  if (!contents) return element("div", { class: "row leaf" }, heading);
  const details = element("details", { open }, element("summary", { class: "row" }, heading));
  const fill = () => details.open && details.children.length === 1 && details.append(element("div", { class: "inner" }, contents()));
  details.addEventListener("toggle", () => {
    fill();
    onToggle(details.open);
  });
  fill();
  return details;
}

export function reasonRows(reasons, editor) {
  return reasons.map(({ code, text, holds, path, line, details, folded }) => {
    const [mark, meaning] = MARKS[holds] ?? [];
    const heading = [
      element("span", { class: "said" },
        mark && element("span", { class: `mark ${meaning}`, role: "img", "aria-label": meaning }, mark),
        code && element("code", {}, code), " ", text),
      line && editor.link(path, line),
    ];
    return branch(heading, details && (() => reasonRows(details, editor)), !folded);
  });
}

function table(caption, heading, rows) {
  const cells = (row, tag) => element("tr", {}, row.map((cell, at) => element(at ? tag : "th", {}, cell)));
  return element("table", {}, element("caption", {}, caption), cells(heading, "th"), rows.map((row) => cells(row, "td")));
}

export function scoreTables({ scores, boundaries, byLabel, confusion, rules }, editor, narrow) {
  if (!scores) return [element("p", { class: "empty" }, "Scores need labels. Select words and label them, or accept a sentence.")];
  const counted = [...Object.entries(byLabel), ["all entities", scores], ["boundaries", boundaries]];
  const labels = [...confusion.labels, "(none)"];
  return [
    element("div", { class: "beside" },
      table("By label", ["", "precision", "recall", "F1", "gold"], counted.map(([name, own]) =>
        [name, percent(own.precision), percent(own.recall), percent(own.f1), number(own.gold)])),
      table("Gold (rows) against found", ["", ...labels], confusion.counts.map((row, at) =>
        [labels[at], ...row.map((count) => (count ? number(count) : "·"))]))),
    table("Rules and decisions, those with most errors first", ["", "precision", ...KINDS, ""], rules.map(({ name, path, line, kinds }) => [
      button(name, () => narrow({ name, first: line }, `rule ${name}`), { class: "place", title: "Show its sentences", "data-key": `${path}:${line}` }),
      percent(kinds[0] / kinds.reduce((sum, count) => sum + count)), ...kinds.map(number), editor.link(path, line),
    ])),
  ];
}

/** `opened` remembers which branches are open, so that they stay so across edits. */
export function treeRows(children, tree, trail = "") {
  const { path, phase, judged, editor, narrow, opened } = tree;
  return children.map(({ code, line, last_line: last, cases, right, children: inner }) => {
    const key = `${trail}/${code}`;
    const tally = `${number(cases ?? 0)}${judged && cases ? `, ${Math.round(100 * right / cases)}% right` : ""}`;
    const show = (event) => {
      event.preventDefault();
      narrow({ phase, first: line, last }, `line ${line}`);
    };
    const heading = [
      element("span", { class: "said" }, element("code", {}, code)),
      cases !== null && button(tally, show, { class: "place", title: "Show these cases", disabled: !cases, "data-key": `${line}` }),
      editor.link(path, line),
    ];
    const open = opened.get(key) ?? (trail.split("/").length <= 2 && children.length <= 4);
    return branch(heading, inner.length > 0 && (() => treeRows(inner, tree, key)), open, (isOpen) => opened.set(key, isOpen));
  });
}
