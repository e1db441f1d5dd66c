// Colours for the rule language.

import { HighlightStyle, StreamLanguage, syntaxHighlighting, tags } from "../vendor/codemirror.js";

const words = (text) => new Set(text.split(" "));
const DECLARING = words("phase rule let lexicon memory");
const KEYWORDS = words(
  "language readings features labels use as by ignoring case of over longest shortest widest first all best keep " +
  "fill vote precedence boundaries types priority weight where label example counterexample if elif else for score " +
  "transitions and or not in has starts ends every matches follows precedes",
);
// These are keywords only after the word given, since a grammar may also use them as names.
const SECOND_WORDS = { ignoring: ["accents"], by: ["last"], last: ["part"], every: ["word"] };
const CONSTANTS = words("none outside skip reject same");

function token(stream, state) {
  if (stream.eatSpace()) return null;
  const before = state.previous;
  const kind = read(stream, before);
  state.previous = stream.current();
  return kind;
}

function read(stream, before) {
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
  if (before === "~" && stream.match(/^\/(?:[^/\\]|\\.)*(?:\/i?)?/)) return "regexp";
  if (stream.match(/^@[\p{L}\p{N}_]*(?:-[\p{L}\p{N}_]+)*/u)) return "namespace";
  if (stream.match(/^\d+(?:\.\d+)?(?:e[-+]?\d+)?/i)) return "number";
  if (stream.match(/^[\p{L}_][\p{L}\p{N}_]*(?:-[\p{L}\p{N}_]+)*/u)) {
    const word = stream.current();
    if (DECLARING.has(before)) return "variableName.definition";
    if (Object.hasOwn(SECOND_WORDS, before) && SECOND_WORDS[before].includes(word)) return "keyword";
    if ((word === "parent" || word === "misc") && stream.peek() === ".") return "keyword";
    if ((before === "{" || before === ",") && stream.match(/^\s*=/, false)) return "propertyName";
    if (DECLARING.has(word) || (KEYWORDS.has(word) && before !== ".")) return "keyword";
    return CONSTANTS.has(word) || /^\p{Lu}[\p{Lu}\d_-]+$/u.test(word) ? "atom" : null;
  }
  if (stream.match(/^(?:->|[-+!<>]=|[=<>~&|?*+^$-])/)) return "operator";
  stream.next();
  return null;
}

export const grammarLanguage = [
  StreamLanguage.define({ startState: () => ({ previous: "" }), token, languageData: { commentTokens: { line: "#" } } }),
  syntaxHighlighting(HighlightStyle.define([
    { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
    { tag: [tags.string, tags.regexp], color: "var(--string)" },
    { tag: [tags.keyword, tags.operator], color: "var(--keyword)" },
    { tag: [tags.atom, tags.number], color: "var(--atom)" },
    { tag: [tags.namespace, tags.propertyName], color: "var(--accent)" },
    { tag: tags.definition(tags.variableName), fontWeight: "700" },
  ])),
];
