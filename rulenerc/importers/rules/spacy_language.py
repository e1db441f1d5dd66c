"""Asks spaCy which forms are `LIKE_NUM` in a language, and which have a certain `NORM`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import regex

from rulenerc.diagnostics import error
from rulenerc.extras import require
from rulenerc.syntax import tree

DIGIT = r"[\p{Numeric_Type=Decimal}\p{Numeric_Type=Digit}]"
LIKE_NUM = "like_num"  # the name under which a grammar declares that test


class SpacyLanguage:
    """One of spaCy's languages, which is loaded only if a pattern needs it."""

    def __init__(self, code: str) -> None:
        self._code = code

    def like_num(self) -> tree.Test:
        """Return the test for numbers. spaCy's is a function, so it is tried on the strings that its module has."""
        accepts = self._defaults.lex_attr_getters.get(require("spacy.attrs", "spacy").LIKE_NUM)
        accepts = accepts or require("spacy.lang.lex_attrs", "spacy").like_num
        module = vars(sys.modules[accepts.__module__])
        listed = [value for name, value in module.items() if not name.startswith("__")]
        strings = sorted(set(_strings_in([*listed, accepts.__code__.co_consts])))
        signs = "".join(regex.escape(sign) for sign in "+-±~" if accepts(f"{sign}1"))
        marks = "".join(mark for mark in ".," if accepts(f"1{mark}1"))
        sign, ignored = signs and f"[{signs}]?", marks and f"[{marks}]*"
        number = f"(?:{ignored}{DIGIT})+{ignored}"
        words = [word for word in strings if word[:1].isalpha() and accepts(word)]
        endings = [text for text in strings if any(map(str.isalpha, text)) and accepts(f"12{text}")]
        kinds = [f"{number}(?:/{number})?" if accepts("1/2") else number]
        for start, some in ((ignored, words), (number, endings)):
            if some:
                probe = max(some, key=len).upper()
                flags = "i" if accepts(probe if some is words else f"12{probe}") else ""
                kinds.append(f"{start}(?{flags}:{'|'.join(map(regex.escape, some))}){ignored}")
        return tree.Compare("form", "~", tree.Regex(f"{sign}(?:{'|'.join(kinds)})"))

    def norm_in(self, norms: list[str]) -> tree.Test:
        """Return the test that a token's `NORM` is one of these. It is the lower-case form, but for the exceptions."""
        always, in_contractions = self._norms
        test: tree.Test = tree.Compare("lower", "in", tree.ValueSet(tuple(norms)))
        if others := sorted(form for form, norm in always.items() if form.lower() in norms and norm not in norms):
            test = tree.And((test, tree.Not(tree.Compare("form", "in", tree.ValueSet(tuple(others))))))
        forms = {
            form for form, norm in (*always.items(), *in_contractions) if norm in norms and form.lower() not in norms
        }
        return tree.Or((test, tree.Compare("form", "in", tree.ValueSet(tuple(sorted(forms)))))) if forms else test

    @cached_property
    def _norms(self) -> tuple[dict[str, str], set[tuple[str, str]]]:
        """Return the norms that forms always have, and those that they have as parts of words such as `can't`."""
        attributes = require("spacy.attrs", "spacy")
        always, in_contractions = dict(require("spacy.lang.norm_exceptions", "spacy").BASE_NORMS), set()
        for tokens in self._defaults.tokenizer_exceptions.values():
            for token in tokens:
                form, norm = token[attributes.ORTH], token.get(attributes.NORM)
                if norm and len(tokens) == 1:
                    always[form] = norm
                elif norm and len(form) > 1:  # a single letter is far more often a word of its own
                    in_contractions.add((form, norm))
        return always, in_contractions

    @cached_property
    def _defaults(self) -> Any:
        try:
            return require("spacy", "spacy").util.get_lang_class(self._code).Defaults
        except ImportError as failure:
            raise error(f"spaCy has no language {self._code!r}", hint=str(failure)) from None


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | set | frozenset | dict):
        for item in value:
            yield from _strings_in(item)
