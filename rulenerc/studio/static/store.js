// The page's link to the studio's state.
//
// The server owns the files, the labels and the results, and `state` is its last description of them. The page owns only
// its `filters`, and keystrokes that it has yet to send. Requests go one at a time, in the order of the user's actions.

import { ask } from "./server.js";
import { toast } from "./toast.js";

export let state = null;
export let failure = ""; // why the last exchange failed, if it did
export const filters = { kind: "all", label: null, pattern: "", anchor: null, name: null, first: 0, kept: [], focus: null };

const listeners = [];
let editor, queue = Promise.resolve(), waiting = null, jobs = 0, shownFilters = "", noticeNumber = 0;

/** `source.outgoing()` gives the typed texts, and `source.incoming(files, sent)` takes the server's. */
export const connect = (source) => { editor = source; };

/** Calls the listener with each new state. Its second argument says whether the state is for the present filters. */
export const subscribe = (listener) => listeners.push(listener);

function enqueue(job, quiet = false) {
  if (!quiet) document.body.dataset.state = "busy";
  jobs += 1;
  queue = queue.then(job).catch(reportError).finally(() => {
    if (--jobs === 0 && !editor.hasUnsent()) document.body.dataset.state = state?.problems.length ? "stale" : "current";
  });
  return queue;
}

async function exchange() {
  const sent = editor.outgoing(), asked = JSON.stringify(filters), failedBefore = failure;
  const known = asked === shownFilters ? state.version : "";
  let answer = {};
  try {
    answer = await ask("sync", { filters, revisions: sent.revisions, texts: sent.texts, known });
    failure = "";
  } catch (error) {
    failure = error.message;
  }
  const isFresh = asked === JSON.stringify(filters);
  if (answer.files) {
    if (state && state.corpus.edition !== answer.corpus.edition) filters.kept = [];
    state = answer;
    if (isFresh) Object.assign(filters, { first: state.page.first, focus: null });
    shownFilters = isFresh ? JSON.stringify(filters) : "";
    editor.incoming(state.files, sent);
    if (state.notice[0] !== noticeNumber) toast(state.notice[1]);
    [noticeNumber] = state.notice;
  } else if (failure === failedBefore) return;
  if (state) listeners.forEach((listener) => listener(state, isFresh));
  else toast(failure, true);
}

/** Sends what was typed, and draws the new state. */
export function sync(quiet = false) {
  if (!quiet) document.body.dataset.state = "busy";
  waiting ??= enqueue(() => {
    waiting = null;
    return exchange();
  }, quiet);
  return waiting;
}

/** Asks the server to do something, and draws the new state. It resolves to the answer, or to null on a refusal. */
export function act(question, content = {}) {
  toast("");
  return enqueue(async () => {
    if (editor.hasUnsent()) await exchange();
    const answer = await ask(question, content).catch((error) => toast(error.message, true));
    await exchange();
    return answer ?? null;
  });
}

/** Changes the filters, and goes to the first page. */
export function filter(changes) {
  Object.assign(filters, { first: 0, kept: [], focus: null }, changes);
  return sync();
}

/** Shows only what a pattern, an anchor or a name picks out. */
export const narrow = (changes) => filter({ pattern: "", anchor: null, name: null, ...changes });
