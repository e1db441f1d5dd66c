// The grammar's files: their tabs, their problems, and saving them.

import * as cm from "./vendor/codemirror.js";
import { grammarLanguage } from "./language.js";
import { ask, baseName, button, byId, download, element, notify, refill, showTabs } from "./page.js";

export class Editor {
  #files = new Map(); // by path: the saved text and its version, and the editor's state
  #path = null;
  #problems = [];
  #onEdit;

  constructor(onEdit) {
    this.#onEdit = onEdit;
    this.view = new cm.EditorView({ parent: byId("editor") });
    byId("save").addEventListener("click", () => this.save());
  }

  #newState(file) {
    return cm.EditorState.create({
      doc: file.text,
      extensions: [
        cm.lintGutter(), cm.lineNumbers(), cm.history(), cm.drawSelection(), cm.highlightActiveLine(),
        cm.highlightActiveLineGutter(), cm.highlightSelectionMatches(), cm.bracketMatching(), cm.indentUnit.of("    "),
        cm.EditorView.lineWrapping, grammarLanguage,
        cm.autocompletion({ override: [(context) => this.#complete(context)], selectOnOpen: false, icons: false }),
        cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap, ...cm.lintKeymap, cm.indentWithTab]),
        cm.EditorView.contentAttributes.of({ "aria-label": file.name }),
        cm.EditorView.updateListener.of((update) => {
          this.#files.get(file.path).state = update.state;
          if (!update.docChanged) return;
          this.#showTabs();
          this.#onEdit();
        }),
      ],
    });
  }

  async #complete(context) {
    if (!context.explicit && !context.matchBefore(/[\p{L}@][\p{L}\d_]+/u)) return null;
    const line = context.state.doc.lineAt(context.pos);
    const column = [...line.text.slice(0, context.pos - line.from).normalize()].length + 1;
    const { typed, choices } = await ask("complete", { texts: this.texts(), path: this.#path, line: line.number, column })
      .catch(() => ({ typed: "", choices: [] }));
    const options = choices.map(({ text, kind, detail }) => ({ label: text, detail: detail || kind }));
    return { from: context.pos - typed.length, options, validFor: /^[\p{L}\d_@]*$/u };
  }

  /** Takes in the files as they are on disk. Where one has unsaved edits too, the user chooses. */
  load(files) {
    for (const onDisk of files) {
      const file = this.#files.get(onDisk.path);
      if (!file) this.#files.set(onDisk.path, { ...onDisk, state: this.#newState(onDisk) });
      else if (file.version === onDisk.version) continue;
      else if (!isEdited(file) || file.state.doc.toString() === onDisk.text) this.#replace(file, onDisk);
      else this.#offerChoice(file, `${file.name} has changed on disk.`);
    }
    if (this.#path === null && files.length) this.open(files[0].path);
    this.#showTabs();
  }

  #replace(file, onDisk) {
    Object.assign(file, onDisk);
    // Named, or the history would merge it with what was just typed, and undoing would lose that too.
    const change = { changes: { from: 0, to: file.state.doc.length, insert: onDisk.text }, userEvent: "reload" };
    if (file.state.doc.toString() === onDisk.text) return;
    if (file.path === this.#path) this.view.dispatch(change);
    else file.state = file.state.update(change).state;
  }

  #offerChoice(file, message) {
    const loadFromDisk = async () => {
      this.#replace(file, (await ask("project")).files.find(({ path }) => path === file.path));
      notify("");
      this.#showTabs();
      this.#onEdit();
    };
    notify(message, button("Load it (Ctrl+Z brings yours back)", loadFromDisk), copyButton(file));
  }

  /** Buttons that download the unsaved files. */
  copyButtons = () => [...this.#files.values()].filter(isEdited).map(copyButton);

  has = (path) => this.#files.has(path);

  /** The unsaved files' texts, by their paths. */
  texts() {
    return Object.fromEntries([...this.#files.values()].filter(isEdited).map((file) => [file.path, file.state.doc.toString()]));
  }

  open(path, line) {
    if (path !== this.#path) {
      this.#path = path;
      this.view.setState(this.#files.get(path).state);
      this.#showTabs();
      this.#underline();
    }
    if (!line) return;
    const { from, to } = this.view.state.doc.line(Math.min(line, this.view.state.doc.lines));
    this.view.dispatch({ selection: { anchor: to }, effects: cm.EditorView.scrollIntoView(from, { y: "center" }) });
    this.view.focus();
  }

  /** A place in a file, as a button if the file is open here. */
  link(path, line) {
    const text = `${baseName(path)}:${line}`;
    if (!this.has(path)) return element("span", { class: "place", title: path }, text);
    return button(text, (event) => {
      event.preventDefault();
      this.open(path, line);
    }, { class: "place" });
  }

  #showTabs() {
    const tabs = [...this.#files.values()].map((file) => [file.path, file.name.replace(/\.grammar$/, "") + (isEdited(file) ? " •" : "")]);
    showTabs(byId("files"), tabs, this.#path, (path) => this.open(path));
    const file = this.#files.get(this.#path);
    byId("save").textContent = file?.writable ? "Save" : "Download";
    byId("save").title = file?.writable ? "Ctrl+S" : "The studio was not given this file to write; see --edit";
    byId("save").disabled = !file || (file.writable && !isEdited(file));
  }

  async save() {
    const file = this.#files.get(this.#path), text = file.state.doc.toString();
    if (!file.writable) return download(file.name, text);
    try {
      const saved = await ask("save", { path: file.path, text, version: file.version });
      Object.assign(file, saved, { text });
      notify("");
    } catch (failure) {
      if (failure.status === 409) this.#offerChoice(file, failure.message);
      else notify(failure.message, copyButton(file));
    }
    this.#showTabs();
    this.#onEdit();
  }

  showProblems(problems) {
    this.#problems = problems;
    refill(byId("problems"), problems.map(({ severity, message, hint, path, line }) => element("li", { class: severity },
      element("b", {}, severity), " ", message, hint && element("span", { class: "hint" }, hint), " ", line > 0 && this.link(path, line))));
    this.#underline();
  }

  #underline() {
    const { doc } = this.view.state;
    const own = this.#problems.filter(({ path, line }) => path === this.#path && line > 0 && line <= doc.lines);
    this.view.dispatch(cm.setDiagnostics(this.view.state, own.map(({ line, column, width, severity, message, hint }) => {
      const { from, text } = doc.line(line), letters = [...text];
      const offset = (count) => from + letters.slice(0, count).join("").length;
      const start = column ? column - 1 : letters.length - [...text.trimStart()].length;
      return {
        from: offset(start), to: offset(column ? start + Math.max(width, 1) : letters.length),
        severity: severity === "note" ? "info" : severity, message: hint ? `${message}\n${hint}` : message,
      };
    })));
  }
}

const isEdited = (file) => file.state.doc.length !== file.text.length || file.state.doc.toString() !== file.text;
const copyButton = (file) => button(`Download your ${file.name}`, () => download(file.name, file.state.doc.toString()));
