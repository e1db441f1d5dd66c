// Rows that the panels share.

import { button, element } from "../dom.js";
import { act, narrow } from "../store.js";

/** A row that can be opened. Its contents are built when it first is. */
export function branch(heading, contents, open, onToggle = () => {}) {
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

/** A button that lists the sentences of what stands on a line: its `cases`, or else the entities that it made. */
export function sentencesButton(text, place, attributes = {}) {
  return button(text, async (event) => {
    event.preventDefault();
    const anchor = await act("anchor", place);
    if (anchor) narrow({ anchor });
  }, { class: "place", title: "Show these sentences", "data-key": `${place.path}:${place.line}`, ...attributes });
}
