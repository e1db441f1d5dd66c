// The scores, the changes and the progress at the top of the page.

import { button, byId, element, number, on, percent, refill } from "./dom.js";
import { openPanel } from "./panels/index.js";
import { filter, subscribe } from "./store.js";

const figure = (name, value, ...rest) => element("span", { class: "figure" }, name, " ", element("b", {}, value), ...rest);
const chip = (kind, text) => button(text, () => filter({ kind }), { class: `chip ${kind}`, "data-key": kind });

function figures({ scores, before, found }) {
  if (!scores) return found === null ? [] : [figure("entities", number(found))];
  const gain = before ? scores.f1 - before.f1 : 0;
  const delta = gain !== 0 && element("span", { class: gain > 0 ? "holds" : "fails" }, ` ${gain > 0 ? "▲ +" : "▼ −"}${percent(Math.abs(gain))}`);
  return [figure("F1", percent(scores.f1), delta), figure("precision", percent(scores.precision)), figure("recall", percent(scores.recall))];
}

subscribe(({ summary, corpus, files, main, problems, hasResult, isProposal }) => {
  const { effects, changes } = summary;
  const changed = Object.entries(changes).filter(([, count]) => count).map(([name, count]) => `${number(count)} ${name}`);
  refill(byId("scores"), figures(summary));
  refill(byId("changes"), changed.length ? [
    isProposal ? "Compared with yours:" : "Since saved:", effects?.fixed > 0 && chip("fixed", `▲ ${number(effects.fixed)} fixed`),
    effects?.broken > 0 && chip("broken", `▼ ${number(effects.broken)} broken`), chip("changed", changed.join(", ")),
  ] : []);
  byId("status").textContent = !problems.length ? "" : hasResult ? "showing the last grammar that worked" : "the grammar has errors";
  byId("progress").textContent = `${number(corpus.reviewed)} of ${number(corpus.sentences)} reviewed`;
  byId("progress").style.setProperty("--done", `${100 * corpus.reviewed / corpus.sentences}%`);
  document.title = `${files.find(({ path }) => path === main)?.title} · ${corpus.name} · rulenerc studio`;
});

on("progress", "click", () => openPanel("corpus"));
on("help-button", "click", () => byId("help").showModal());
