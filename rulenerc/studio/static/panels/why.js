// Why the selected words are an entity, or are not.

import { element, hint } from "../dom.js";
import { selectedWords } from "../corpus/sentences.js";
import { link } from "../grammar/editor.js";
import { ask } from "../server.js";
import { branch } from "./rows.js";

const MARKS = { true: ["✓", "holds"], false: ["✗", "fails"] };

/** Isolates each quoted passage, which may run right to left. */
const isolated = (text) => text.split(/((?<=“)[^”]*(?=”)|(?<=\[)[^\]]*(?=\]))/).map((part, at) => (at % 2 ? element("bdi", {}, part) : part));

function reasonRows(reasons) {
  return reasons.map(({ code, text, holds, path, line, details, folded }) => {
    const [mark, meaning] = MARKS[holds] ?? [];
    const heading = [
      element("span", { class: "said" },
        mark && element("span", { class: `mark ${meaning}`, role: "img", "aria-label": meaning }, mark),
        code && element("code", {}, code), " ", isolated(text ?? "")),
      line && link(path, line),
    ];
    return branch(heading, details && (() => reasonRows(details)), !folded);
  });
}

export const why = {
  title: "Why",
  isSlow: true,
  inputs: ({ grammarVersion, corpus }) => [selectedWords(), grammarVersion, corpus.revision],
  async draw() {
    if (!selectedWords()) return [hint("Click a name to see why it was found. Select other words to see why they were not.")];
    return [element("div", { class: "reasons" }, reasonRows((await ask("why", selectedWords())).reasons))];
  },
};
