// Building elements. Text only ever enters the page as text.

export const byId = (id) => document.getElementById(id);
export const on = (id, type, listener) => byId(id).addEventListener(type, listener);
export const number = (value) => value.toLocaleString("en");
export const percent = (share) => (100 * share).toFixed(2);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const baseName = (path) => path.split(/[\\/]/).pop();
export const hint = (text) => element("p", { class: "empty" }, text);

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat(2).filter((child) => child || child === 0));
  return made;
}

export function button(text, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, text);
}

/** Each item is a value and a text. */
export function options(items, current) {
  return items.map(([value, text]) => element("option", { value, selected: value === current }, text));
}

export function table(caption, heading, rows) {
  const cells = (row, tag) => element("tr", {}, row.map((cell, at) => element(at ? tag : "th", {}, cell)));
  return element("table", {}, caption && element("caption", {}, caption), cells(heading, "th"), rows.map((row) => cells(row, "td")));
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

/** Saves a file from the page's own `text`, or from the server's `base64`. */
export function download({ name, text, base64 }) {
  const content = text ?? Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
