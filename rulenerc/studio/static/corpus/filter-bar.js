// The filters above the sentences, with what each would find.

import { byId, counted, number, on, options, refill } from "../dom.js";
import { filter, filters, narrow, subscribe } from "../store.js";
import { turnPage } from "./sentences.js";

const OF_SENTENCES = { all: "All sentences", unread: "Unread", unsure: "Least certain first", reviewed: "Reviewed", unsaved: "Not saved" };
const OF_ENTITIES = {
  errors: "errors", "wrong label": "with a wrong label", "wrong boundaries": "with wrong boundaries",
  "wrong label and boundaries": "with both wrong", spurious: "spurious", missed: "missed",
  changed: "changed", fixed: "fixed", broken: "broken",
};

function titleOf(kind, [items, sentences]) {
  if (OF_SENTENCES[kind]) return `${OF_SENTENCES[kind]} (${number(sentences)})`;
  return `${kind === "errors" ? counted(items, "error") : `${number(items)} ${OF_ENTITIES[kind]}`} in ${counted(sentences, "sentence")}`;
}

subscribe(({ page, labels }) => {
  const kinds = Object.keys({ ...OF_SENTENCES, ...OF_ENTITIES }).filter((kind) => page.counts[kind][0] || kind === filters.kind || kind === "all");
  const choices = [...new Set([...labels, filters.label])].filter(Boolean);
  refill(byId("kind"), options(kinds.map((kind) => [kind, titleOf(kind, page.counts[kind])]), filters.kind));
  refill(byId("label"), options([["", "Any label"], ...choices.map((label) => [label, label])], filters.label));
  const last = Math.min(page.first + page.size, page.total), narrowed = filters.anchor?.title ?? filters.name?.title;
  byId("range").textContent = page.total ? `${number(page.first + 1)}–${number(last)} of ${number(page.total)}` : "";
  byId("earlier").disabled = !page.first;
  byId("later").disabled = last >= page.total;
  if (narrowed) byId("pattern").value = "";
  Object.assign(byId("narrowed"), { hidden: !narrowed, textContent: `× ${narrowed}`, title: narrowed });
  Object.assign(byId("search-problem"), { hidden: !page.problem, textContent: page.problem });
});

on("kind", "change", ({ target }) => filter({ kind: target.value }));
on("label", "change", ({ target }) => filter({ label: target.value || null }));
on("pattern", "input", ({ target }) => narrow({ pattern: target.value }));
on("narrowed", "click", () => narrow({}));
on("earlier", "click", () => turnPage(-1));
on("later", "click", () => turnPage(1));
