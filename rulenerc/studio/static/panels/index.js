// The inspector: its tabs, and when each panel is drawn again.
//
// A panel has a `title`, a function `draw` that gives its elements, and `inputs`, the parts of the state that it shows.

import { byId, hint, refill, showTabs } from "../dom.js";
import { onSelect } from "../corpus/sentences.js";
import { latest } from "../server.js";
import { state, subscribe } from "../store.js";
import { corpus } from "./corpus.js";
import { decisions } from "./decisions.js";
import { learn } from "./learn.js";
import { names } from "./names.js";
import { scores } from "./scores.js";
import { why } from "./why.js";

const PANELS = { why, scores, decisions, names, corpus, learn };
const PAUSE_BEFORE_SLOW_PANEL = 250; // milliseconds; a panel must never hold up a result
let current = "why", drawn = "", timer;

const draw = latest(async () => {
  const name = current, inputs = JSON.stringify([name, PANELS[name].inputs(state)]);
  if (inputs === drawn) return;
  byId("panel").setAttribute("aria-busy", "true");
  const content = await Promise.resolve(PANELS[name].draw(state)).catch((error) => [hint(error.message)]);
  byId("panel").setAttribute("aria-busy", "false");
  if (name !== current) return;
  drawn = inputs;
  refill(byId("panel"), content);
});

function drawSoon() {
  clearTimeout(timer);
  timer = setTimeout(draw, PANELS[current].isSlow ? PAUSE_BEFORE_SLOW_PANEL : 0);
}

export function openPanel(name) {
  if (name !== current) {
    [current, drawn] = [name, ""];
    byId("panel").replaceChildren();
  }
  showTabs(byId("panels"), Object.entries(PANELS).map(([key, { title }]) => [key, title]), current, openPanel);
  if (state) draw();
}

subscribe(drawSoon);
onSelect((byMouse) => (byMouse ? openPanel("why") : drawSoon()));
openPanel(current);
