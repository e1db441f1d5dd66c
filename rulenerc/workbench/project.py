"""Starts a project from the files in `starters/`.

A project has the user's own rules in `names.grammar`, and `main.grammar` puts them before a built-in recognizer. Both
are templates, which `samples.yaml` fills for each language. English has its own rules and corpus, for the tutorial.
"""

from __future__ import annotations

import os
import re
from itertools import pairwise
from pathlib import Path
from string import Template
from typing import Any

import yaml

from rulenerc.compiler.file_search import FileSearch, shipped_grammars
from rulenerc.diagnostics import Location, error
from rulenerc.evaluate.notation import parse_passage
from rulenerc.files import read_text, write_text
from rulenerc.syntax.literals import quote_if_needed

GRAMMAR, MAIN_GRAMMAR, CORPUS, TEXT = "names.grammar", "main.grammar", "sample.conllu", "sample.txt"
_STARTERS = Path(__file__).with_name("starters")
_TUTORIAL_LANGUAGE = "en"
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*")


def starter_languages() -> list[str]:
    """List the languages that have sample sentences of their own."""
    return sorted(_samples())


def start_project(language: str, folder: Path) -> list[Path]:
    """Write a project's files and return their paths. If any of them exists, nothing is written.

    A language without samples of its own gets the English ones to adapt.
    """
    code = language.strip().lower()
    if not _LANGUAGE_CODE.fullmatch(code):
        hint = f"give one such as fi or pt-br; {', '.join(starter_languages())} have their own examples"
        raise error(f"'{language}' is not a language code", hint=hint)
    files = {folder / name: text for name, text in sorted(_project_files(code).items())}
    if FileSearch().language(code, folder) is None:
        files[folder / code / "language.yaml"] = read_text(_STARTERS / "language.yaml")
    for path in files:
        if os.path.lexists(path):
            raise error("this file exists, so nothing was written", Location(str(path)), "choose another folder")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, text)
    return list(files)


def _samples() -> dict[str, dict[str, Any]]:
    samples: dict[str, dict[str, Any]] = yaml.safe_load(read_text(_STARTERS / "samples.yaml"))
    return samples


def _project_files(code: str) -> dict[str, str]:
    """Return the text of each file by its name."""
    samples = _samples()
    starter = code if code in samples else _TUTORIAL_LANGUAGE
    sample = samples[starter]
    sentences = [*sample["shipped"], *(sample[key] for key in ("listed", "ship") if key in sample)]
    values = {**sample, "language": quote_if_needed(code), "shipped": sample["shipped"][0]}
    if starter == _TUTORIAL_LANGUAGE:
        templates, files = list((_STARTERS / starter).iterdir()), {}
    else:
        templates, files = [_STARTERS / GRAMMAR, _STARTERS / "own-names.txt"], {CORPUS: _as_conllu(sentences)}
    if starter == code and code in shipped_grammars():
        templates.append(_STARTERS / MAIN_GRAMMAR)
    files[TEXT] = " ".join(map(_as_text, sentences)) + "\n"
    return files | {path.name: Template(read_text(path)).substitute(values) for path in templates}


def _as_text(sentence: str) -> str:
    return re.sub(r" (?=[.,])", "", " ".join(parse_passage(sentence).columns["form"]))


def _as_conllu(sentences: list[str]) -> str:
    columns, bounds, entities, *_ = parse_passage(" || ".join(sentences))
    tags = {at: f"NER={'BI'[at > start]}-{label}" for start, end, label in entities for at in range(start, end)}
    lines = ["# A sample for practice; its entities are model-labelled."]
    for number, (sentence, (start, end)) in enumerate(zip(sentences, pairwise(bounds), strict=True), 1):
        lines += [f"# sent_id = {number}", f"# text = {_as_text(sentence)}"]
        for word, at in enumerate(range(start, end), 1):
            lines.append("\t".join((str(word), columns["form"][at], *"_" * 7, tags.get(at, "_"))))
        lines.append("")
    return "\n".join(lines) + "\n"
