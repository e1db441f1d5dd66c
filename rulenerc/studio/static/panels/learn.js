// Learning from the reviewed sentences, and its result.

import { button, counted, element } from "../dom.js";
import { act } from "../store.js";

const paragraph = (text, attributes = {}) => element("p", attributes, text);

export const learn = {
  title: "Learn",
  inputs: ({ learning, corpus }) => [learning, corpus.reviewed],
  draw({ learning, corpus }) {
    if (learning?.state === "running") {
      return [element("p", { role: "status" }, element("progress"), " ", learning.lines), button("Stop", () => act("drop_learned"))];
    }
    if (learning?.state === "ready") {
      return [
        learning.lines.map((line) => paragraph(line)),
        paragraph("The scores at the top are measured on the training sentences, so they are too high. Use the held-out F1, and check the changes."),
        element("details", {}, element("summary", {}, "The learned grammar"), element("pre", {}, learning.text)),
      ];
    }
    return [
      learning && paragraph(learning.lines, { class: "fails" }),
      paragraph(`Learn a grammar that corrects yours, from ${counted(corpus.reviewed, "reviewed sentence")}. You see what it would change before any file is written.`),
      button("Learn from what I have reviewed", () => act("learn"), { class: "primary", disabled: !corpus.reviewed }),
    ];
  },
};
