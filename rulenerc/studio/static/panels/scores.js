// The scores by label, the confusion matrix, and the precision of each rule.

import { element, hint, number, percent, table } from "../dom.js";
import { link } from "../grammar/editor.js";
import { sentencesButton } from "./rows.js";

const KINDS = ["right", "label", "boundaries", "both", "spurious"];

export const scores = {
  title: "Scores",
  inputs: ({ grammarVersion, corpus }) => [grammarVersion, corpus.revision],
  draw({ hasResult, summary: { scores: overall, boundaries, byLabel, confusion, rules } }) {
    if (!overall) return [hint(hasResult ? "Scores need labels. Accept a sentence, or correct one." : "Fix the errors in the grammar first.")];
    const counted = [...Object.entries(byLabel), ["all entities", overall], ["boundaries", boundaries]];
    const labels = [...confusion.labels, "(none)"];
    return [
      element("div", { class: "beside" },
        table("By label", ["", "precision", "recall", "F1", "gold"], counted.map(([name, own]) =>
          [name, percent(own.precision), percent(own.recall), percent(own.f1), number(own.gold)])),
        table("Gold labels (rows) and predicted labels (columns)", ["", ...labels], confusion.counts.map((row, at) =>
          [labels[at], ...row.map((count) => (count ? number(count) : "·"))]))),
      table("Rules and decisions, sorted by number of errors", ["", "precision", ...KINDS, ""], rules.map(({ name, path, line, kinds }) => [
        sentencesButton(name, { path, line, cases: false }),
        percent(kinds[0] / kinds.reduce((sum, count) => sum + count)), ...kinds.map(number), link(path, line),
      ])),
    ];
  },
};
