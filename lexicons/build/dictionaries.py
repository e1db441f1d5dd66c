"""Tell a language's common words from its proper names, by what a dictionary accepts in lower case."""

import codecs
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from simplemma.strategies.dictionaries import DefaultDictionaryFactory

HUNSPELL_FOLDER = Path("/usr/share/hunspell")


class Hunspell(NamedTuple):
    """One of Debian's spelling dictionaries."""

    name: str
    package: str
    licence: str

    @property
    def source(self) -> str:
        return f"the spelling dictionary {self.name} (Debian {self.package})"

    def common(self, words: list[str]) -> set[str]:
        """Those of the lower-case words that are spelled correctly without a capital."""
        command, environment = ["hunspell", "-i", "utf-8", "-d", self.name, "-G"], os.environ | {"LC_ALL": "C.UTF-8"}
        checked = subprocess.run(
            command, input="\n".join(words), env=environment, encoding="utf-8", capture_output=True, check=True
        )
        return set(checked.stdout.split()) & set(words)

    def capitalized(self) -> set[str]:
        """The dictionary's words that start with a capital."""
        affixes = (HUNSPELL_FOLDER / f"{self.name}.aff").read_bytes()
        encoding = re.search(rb"SET (\S+)", affixes)[1].decode()
        lines = codecs.decode((HUNSPELL_FOLDER / f"{self.name}.dic").read_bytes(), encoding).splitlines()
        return {word for line in lines if (word := re.split(r"[/\t]| \w\w:", line)[0].strip())[:1].isupper()}


class Simplemma(NamedTuple):
    """One of simplemma's tables from word forms to lemmas."""

    name: str
    licence: str = "ODbL 1.0 (Michal Měchura's lemmatization lists) and CC BY-SA 4.0 (Wiktionary)"
    source: str = "the lemmas of PyPI simplemma"

    def common(self, words: list[str]) -> set[str]:
        """Those of the lower-case words whose lemma is in lower case too."""
        lemmas = DefaultDictionaryFactory().get_dictionary(self.name)
        return {word for word in words if lemmas.get(word, "").islower()}

    def capitalized(self) -> set[str]:
        """The lemmas that start with a capital."""
        return {lemma for lemma in DefaultDictionaryFactory().get_dictionary(self.name).values() if lemma[:1].isupper()}
