// How much of the corpus is reviewed, and the commands that act on all of it.

import { button, byId, counted, element, number } from "../dom.js";
import { copyLabels } from "../notices.js";
import { act, filter } from "../store.js";

const line = (...children) => element("p", { class: "actions" }, children);

function reviewLeastSure() {
  filter({ kind: "unsure" });
  byId("sentences").focus();
}

export const corpus = {
  title: "Corpus",
  inputs: (state) => [state.corpus, state.hasResult],
  draw({ hasResult, corpus: { name, target, obstacle, sentences, tokens, reviewed, labelled, unsaved } }) {
    const unread = sentences - reviewed, mark = (text, which) => button(text, () => act("set_reviewed", { which }), { "data-key": which });
    const facts = element("p", {}, `${name} has ${counted(sentences, "sentence")} and ${counted(tokens, "token")}. `,
      `Only the ${number(reviewed)} reviewed ones are used for scores and learning. `, !obstacle && `Labels are saved in ${target}.`);
    return obstacle ? [facts] : [
      facts,
      line(button("Review the least certain first", reviewLeastSure, { disabled: !unread || !hasResult }),
        button(`Accept all ${number(unread)} unread`, () => act("accept_all"), { id: "accept-all", disabled: !unread || !hasResult })),
      line("Count as reviewed:", mark("all sentences", "all"), mark(`only the ${number(labelled)} with entities`, "labelled"), mark("none", "none")),
      line(button("Discard unsaved labels", () => act("discard_labels"), { disabled: !unsaved }), button("Download a copy with its labels", copyLabels)),
    ];
  },
};
