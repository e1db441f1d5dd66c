"""Chooses a grammar's language, or finds the endings that the corpus puts on names, for lexicons to match by."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import Language, read_language
from rulenerc.diagnostics import error
from rulenerc.files import SHIPPED
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.shipped import recognized_language
from rulenerc.learn.output import LANGUAGE_FILE, LISTS
from rulenerc.syntax import tree

NO_LANGUAGE = "none"
_MIN_STEM_LENGTH = 3
_MAX_ENDING_LENGTH = 7  # letters; even at four bytes each, a language file allows that many
_MIN_STEMS = 3
_MAX_ENDINGS = 120
_MIN_SHARE = 0.02  # of the stems that the commonest ending has


def choose_language(builder: GrammarBuilder, code: str | None) -> str | None:
    """Declare the language of a code or a folder, or else one that suits the corpus. Return its code.

    A grammar that has a language keeps it. One that is recognized but not shipped gets the endings that the corpus
    shows, as does NO_LANGUAGE.
    """
    if code is None:
        code = recognized_language(builder.tokens)
        if not builder.language.endings:
            declare_language(builder, code if _has_endings(code) else None)
        return code
    folder = Path(code).parent if Path(code).name == LANGUAGE_FILE else Path(code)
    if (folder / LANGUAGE_FILE).is_file():  # the user's own, which the grammar will name by its folder
        declare_language(builder, str(folder.resolve()))
        return folder.resolve().name
    code = None if code == NO_LANGUAGE else code
    declare_language(builder, code)
    return code


def declare_language(builder: GrammarBuilder, code: str | None = None) -> None:
    """Declare the language `code` or, without one, a language file with the endings that the corpus shows."""
    if code is None and (endings := name_endings(builder.tokens)):
        listed = "".join(f"  - {json.dumps(ending, ensure_ascii=False)}\n" for ending in endings)
        builder.add_file(LANGUAGE_FILE, f"# Endings that names take, the most frequent first.\nendings:\n{listed}")
        code = LISTS
    if code is not None:
        builder.declarations.insert(0, tree.Language(code))
        program = builder.program()
        builder.language = program.languages[program.language]
        if builder.language == Language():
            hint = "with --language none they are found in the corpus"
            raise error(f"no endings are known for the language '{code}'", hint=hint)


def _has_endings(code: str | None) -> bool:
    """Return whether a shipped language has this code, and lists endings."""
    path = SHIPPED / "grammars" / str(code) / LANGUAGE_FILE
    return path.is_file() and bool(read_language(path).endings)


def name_endings(tokens: Tokens) -> list[str]:
    """Return the common endings of the last words of names, the commonest first.

    An ending is what is left of a word after a stem that is the form or the lemma of a name of the same type.
    """
    entities = tokens.entities()
    forms, lemmas = (tokens.first_readings(name).at(entities.end - 1).texts() for name in ("form", "lemma"))
    labels = entities.label.tolist()
    stems = {*zip(forms, labels, strict=True), *zip(lemmas, labels, strict=True)}
    pairs = {
        (form[:cut], form[cut:])
        for form, label in zip(forms, labels, strict=True)
        for cut in range(max(_MIN_STEM_LENGTH, len(form) - _MAX_ENDING_LENGTH), len(form))
        if (form[:cut], label) in stems
    }
    counts = Counter(ending for _, ending in sorted(pairs) if ending.isprintable() and ending == ending.lower())
    enough = max(_MIN_STEMS, _MIN_SHARE * max(counts.values(), default=0))
    return [ending for ending, stems in counts.most_common(_MAX_ENDINGS) if stems >= enough]
