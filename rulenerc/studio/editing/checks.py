"""The slow checks of the open grammars: the warnings of `rulenerc check`, and the examples."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import Diagnostic, RulenercError, collected_warnings
from rulenerc.evaluate.examples import run_examples
from rulenerc.evaluate.hidden_labels import GIVEN_BOUNDARIES
from rulenerc.workbench.check import Checker
from rulenerc.workbench.draft import Draft


def check_files(main: Draft, tokens: Tokens, texts: Mapping[str, str], own: Collection[str]) -> list[Diagnostic]:
    """Check the main grammar on the corpus, and every other file of `texts` by itself.

    Only the user's `own` files get warnings. Any file's examples may fail through an edit in one that it uses.
    """
    with collected_warnings():
        checker = Checker(main.recognizer, main.unsaved)
        checker.observe(tokens)
        found = [*main.warnings, *checker.warnings(), *_failures(main)]
        if main.program.needs_input and tokens.annotation().spans.size:
            found.append(GIVEN_BOUNDARIES)
        for path, text in texts.items():
            if path != os.path.realpath(main.path) and (path in own or "example" in text):
                found += _check_other(path, texts, path in own)
    return list(dict.fromkeys(found))


def _check_other(path: str, texts: Mapping[str, str], with_warnings: bool) -> list[Diagnostic]:
    try:
        draft = Draft(Path(path), None, texts)
        warnings = Checker(draft.recognizer, texts).warnings() if with_warnings else []
        # What a file leaves unused may be there for the files that use it.
        return [*(warning for warning in warnings if not warning.message.endswith("never used")), *_failures(draft)]
    except RulenercError as raised:
        return list(raised.diagnostics)


def _failures(draft: Draft) -> Iterator[Diagnostic]:
    examples = run_examples(draft.recognizer, draft.sources.texts[str(draft.path)], str(draft.path))
    return (example.failure._replace(severity="warning") for example in examples if example.failure)
