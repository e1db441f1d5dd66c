// A temporary message. It disappears at the user's next action, or after a while unless it is an error.

import { button, byId, element } from "./dom.js";

const SHOWN_FOR = 12000; // milliseconds
let timer;

export function toast(message, isError = false) {
  clearTimeout(timer);
  Object.assign(byId("toast"), { hidden: !message, className: isError ? "error" : "" });
  byId("toast").replaceChildren(element("span", {}, message), button("×", () => toast(""), { "aria-label": "Dismiss" }));
  if (message && !isError) timer = setTimeout(() => toast(""), SHOWN_FOR);
}
