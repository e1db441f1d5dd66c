// Starts the page. Each module draws its own part whenever the state in store.js changes.

import "./corpus/filter-bar.js";
import "./grammar/problems.js";
import "./header.js";
import "./keys.js";
import "./notices.js";
import { byId } from "./dom.js";
import { hasUnsent } from "./grammar/editor.js";
import { state, sync } from "./store.js";

const PAUSE_BETWEEN_LOOKS = 1000; // milliseconds

/** Detects what other programs and other tabs have changed. */
const look = () => document.hidden || sync(true);

window.addEventListener("beforeunload", (event) => {
  if (hasUnsent() || state?.editsAreKept === false) event.preventDefault();
});
document.addEventListener("visibilitychange", look);
window.addEventListener("focus", () => sync());
await sync();
byId("sentences").focus();
setInterval(look, PAUSE_BETWEEN_LOOKS);
