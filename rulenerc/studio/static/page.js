// Building elements and asking the server. Text only ever enters the page as text.

export const byId = (id) => document.getElementById(id);
export const number = (value) => value.toLocaleString("en");
export const percent = (share) => (100 * share).toFixed(2);
export const baseName = (path) => path.split(/[\\/]/).pop();

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

export function button(text, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, text);
}

/** Replaces the children, and keeps the keyboard's place among those with a `data-key`. */
export function refill(parent, children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children.flat().filter(Boolean));
  if (key) [...parent.querySelectorAll("[data-key]")].find((child) => child.dataset.key === key)?.focus();
}

/** Tabs that the arrow keys move between. Each item is a key and a title. */
export function showTabs(list, items, current, choose) {
  refill(list, items.map(([key, title], at) => button(title, () => choose(key), {
    role: "tab", "aria-selected": String(key === current), tabindex: key === current ? 0 : -1, "data-key": key,
    onkeydown(event) {
      const next = { ArrowLeft: at - 1, ArrowRight: at + 1 }[event.key];
      if (!items[next]) return;
      list.children[next].focus();
      choose(items[next][0]);
    },
  })));
}

export function notify(message, ...actions) {
  const notice = byId("notice");
  notice.hidden = !message;
  notice.replaceChildren(element("span", {}, message), ...actions, button("Dismiss", () => notify("")));
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export async function ask(question, content = {}) {
  const response = await fetch(`api/${question}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Studio-Secret": location.hash.slice(1) },
    body: JSON.stringify(content),
  }).catch(() => {
    throw new Error("The studio has stopped.");
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

/** Runs the job when called; calls during a run lead to one more run, so the newest state is always shown. */
export function latest(job) {
  let running = false, again = false;
  return async function run() {
    again = running;
    if (running) return;
    running = true;
    await job().catch((failure) => notify(failure.message));
    running = false;
    if (again) await run();
  };
}
