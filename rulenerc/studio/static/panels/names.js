// The index of the names that the grammar finds.

import { button, counted, element, hint, number, refill, table } from "../dom.js";
import { ask, latest } from "../server.js";
import { narrow } from "../store.js";

const MAX_VARIANTS = 6;
const list = element("div"), total = element("span", { class: "place" });
const search = element("input", { type: "search", id: "find-name", "data-key": "find", placeholder: "Find a name", "aria-label": "Find a name" });

function row({ name, type, mentions, documents, variants }) {
  const forms = Object.entries(variants), show = () => narrow({ name: { title: name, type, variants: Object.keys(variants) } });
  const others = forms.length === 1 && forms[0][0] === name ? [] : forms.slice(0, MAX_VARIANTS);
  return [
    button(element("bdi", {}, name), show, { class: "place", title: "Show its mentions" }), type, number(mentions), number(documents),
    others.flatMap(([text, count], at) => [at > 0 && ", ", element("bdi", {}, text), ` ${number(count)}`]).concat(forms.length > MAX_VARIANTS && ", …"),
  ];
}

async function fill() {
  const found = await ask("names", { containing: search.value });
  total.textContent = ` ${counted(found.total, "name")}${found.total > found.names.length ? `; these are the ${found.names.length} commonest` : ""}`;
  refill(list, [found.total > 0 && table("", ["name", "type", "mentions", "documents", "forms"], found.names.map(row))]);
}

search.addEventListener("input", latest(() => fill().catch((error) => refill(list, [hint(error.message)]))));
list.className = "names";

export const names = {
  title: "Names",
  isSlow: true,
  inputs: ({ grammarVersion }) => grammarVersion,
  draw: () => fill().then(() => [search, total, list]),
};
