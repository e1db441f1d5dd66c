// The bars about things that need a decision. They follow from the state, so each goes when its cause does.

import { button, byId, counted, download, element, number, refill } from "./dom.js";
import { copyOf, focusFile } from "./grammar/editor.js";
import { act, failure, state, subscribe } from "./store.js";

let isAllGoldConfirmed = false;

const bar = (text, ...buttons) => element("div", { class: "notice" }, element("span", {}, text), buttons);
const copyButton = ({ path, title }) => button(`Download your ${title}`, () => download(copyOf(path)));
export const copyLabels = () => act("copy_labels").then((file) => file && download(file));

function conflict(file) {
  const choice = (question) => () => {
    focusFile(file.path);
    act(question, { path: file.path });
  };
  return bar(`${file.title} has changed on disk, and your text does not have that change.`,
    button("Load it", choice("load"), { title: "Undo brings your text back" }),
    button("Keep mine", choice("keep"), { title: "Saving will overwrite the change" }), copyButton(file));
}

function reviewQuestion({ name, sentences, labelled }) {
  return bar(`${name} does not record which sentences are reviewed, so all ${number(sentences)} sentences are scored. Have they all been labelled?`,
    button("Yes, all", () => {
      isAllGoldConfirmed = true;
      draw();
    }),
    button(`Only the ${number(labelled)} with entities`, () => act("set_reviewed", { which: "labelled" })));
}

function draw() {
  const { files, corpus } = state, { unplaced } = corpus;
  refill(byId("notices"), failure ? [bar(failure, ...files.filter(({ path }) => copyOf(path).isEdited).map(copyButton))] : [
    files.filter((file) => file.conflict).map(conflict),
    corpus.problem && bar(`The corpus on disk cannot be read, so the last version is shown. ${corpus.problem}`,
      button("Download a copy with your labels", copyLabels)),
    unplaced.length && bar(`Unsaved labels are kept for ${counted(unplaced.length, "sentence")} that the corpus no longer has: “${unplaced[0]}”`,
      button("Discard them", () => act("forget_unplaced"))),
    corpus.isAllGold && corpus.unsaved && corpus.labelled < corpus.sentences && !isAllGoldConfirmed && reviewQuestion(corpus),
    state.isProposal && bar("The page shows the learned grammar, compared with yours.",
      button("Accept it", () => act("accept_learned"), { class: "primary" }), button("Discard it", () => act("drop_learned"))),
  ]);
}

subscribe(draw);
