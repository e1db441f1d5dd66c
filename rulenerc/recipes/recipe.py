"""Reads a `recipe.yaml`, which says what a recognizer is built from.

name: Finnish
language: fi
grammar: names.grammar
labels: [PER, ORG, LOC, MISC]
train: [fi/train.conllu.gz]
dev: [fi/dev.conllu.gz]
source: Turku NER (Luoma et al. 2020)
licence: CC BY-SA 4.0
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rulenerc.compiler.file_search import FileSearch
from rulenerc.corpus.language import read_yaml
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.files import SHIPPED
from rulenerc.learn.settings import DEFAULT_PRIOR

RECIPE_FILE = "recipe.yaml"
_TEXTS = ("name", "language", "grammar", "source", "licence", "teacher", "teacher_device")
_LISTS = ("labels", "train", "dev", "unlabelled")
_NUMBERS, _SWITCHES = ("max_rules", "seed", "prior", "trust"), ("quotes", "two_passes", "world_lists")
_REQUIRED = ("name", "language", "train", "source", "licence")


class RecognizerRecipe(NamedTuple):
    """A recipe, with the paths of its written grammar and its corpora resolved."""

    path: Path
    name: str
    language: str
    source: str  # of the corpora
    licence: str  # of the corpora, and so of what is learned from them
    corpora: Path  # the folder that `train`, `dev` and `unlabelled` start from
    train: Sequence[str]
    dev: Sequence[str] = ()
    grammar: Path | None = None
    labels: Sequence[str] = ()  # those to learn; none means all
    max_rules: int | None = None
    seed: int = 0
    prior: int = DEFAULT_PRIOR  # the weight from which training starts for what the written grammar finds
    trust: float = 0.0  # extra weight for what the written grammar finds, which helps on text unlike the corpora
    quotes: bool = True  # whether comments and examples may quote the corpora
    two_passes: bool = True
    world_lists: bool = True  # whether the learner adds the shipped lists to those of the written grammar
    unlabelled: Sequence[str] = ()  # text to grow lexicons from, or for the teacher to label
    teacher: str = ""  # an encoder to fine-tune: a folder beside the recipe, or a name on the Hugging Face hub
    teacher_device: str = "cpu"

    def corpus(self, name: str) -> Path:
        """Return the path of a corpus. It lies in the folder `corpora`, unless it is found only beside the recipe."""
        path, beside = self.corpora / name, self.path.parent / name
        return beside if beside.exists() and not path.exists() else path


def find_recipe(name: str) -> Path:
    """Return the file of a recipe, given its path, its folder or the code of a shipped one."""
    for path in (Path(name), Path(name, RECIPE_FILE), SHIPPED / "grammars" / name / RECIPE_FILE):
        if path.is_file():
            return path
    shipped = sorted(path.parent.name for path in SHIPPED.glob(f"grammars/*/{RECIPE_FILE}"))
    raise error(
        f"no recipe named '{name}'", hint=did_you_mean(name, shipped, f"built-in recipes: {', '.join(shipped)}")
    )


def read_recipe(path: Path, corpora: Path | None = None) -> RecognizerRecipe:
    """Read and validate a recipe. Its corpora lie in the folder `corpora`, or else beside it."""
    at, content, keys = Location(str(path)), read_yaml(path), (*_TEXTS, *_LISTS, *_NUMBERS, *_SWITCHES)
    if not isinstance(content, dict):
        raise error("a recipe must contain keys such as 'language: fi'", at)
    for key, value in content.items():
        if key not in keys:
            raise error(f"unknown key '{key}'", at, did_you_mean(key, keys, f"the keys are {', '.join(keys)}"))
        content[key] = _converted(key, value, at)
    if missing := [key for key in _REQUIRED if not content.get(key)]:
        raise error(f"the recipe is missing '{missing[0]}'", at, f"it needs {', '.join(_REQUIRED)}")
    if content.get("teacher") and not content.get("unlabelled"):
        raise error("a teacher needs text to label", at, "name it with the key 'unlabelled'")
    if content.get("teacher") and (folder := path.parent / content["teacher"]).is_dir():
        content["teacher"] = str(folder)
    if "grammar" in content:
        content["grammar"] = FileSearch().grammar(content["grammar"], path.parent, at)
    recipe = RecognizerRecipe(path=path, corpora=corpora or path.parent, **content)
    for name in (*recipe.train, *recipe.dev, *recipe.unlabelled):
        if not recipe.corpus(name).exists():
            raise error(f"no corpus '{recipe.corpus(name)}'", at, "give the folder of the corpora with --corpora")
    return recipe


def _converted(key: str, value: object, at: Location) -> object:
    items = value if key in _LISTS and isinstance(value, list) else [value]
    texts = [item for item in items if isinstance(item, str)]
    if len(texts) < len(items):
        raise error(f"'{key}' must be plain text", at, "quote any that has a colon or a bracket")
    if key == "trust":
        if not texts[0].replace(".", "", 1).isdecimal():
            raise error(f"'{key}' must be a number such as 1 or 0.5", at)
        return float(texts[0])
    if key in _NUMBERS:
        if not texts[0].isdecimal():
            raise error(f"'{key}' must be a whole number", at)
        return int(texts[0])
    if key in _SWITCHES:
        if texts[0].lower() not in ("yes", "no"):
            raise error(f"'{key}' must be yes or no", at)
        return texts[0].lower() == "yes"
    return texts if key in _LISTS else value
