"""Finds the terms of a recognizer in the `# Licence:` lines that head its grammars and lists."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from rulenerc.files import read_text

# How the headers name each licence, and its SPDX identifier.
_IDENTIFIERS = {
    r"\bMIT\b": "MIT",
    r"Apache 2\.0": "Apache-2.0",
    r"CC BY 3\.0": "CC-BY-3.0",
    r"CC BY 4\.0": "CC-BY-4.0",
    r"CC BY-SA 3\.0": "CC-BY-SA-3.0",
    r"CC BY-SA 4\.0": "CC-BY-SA-4.0",
    r"CC BY-NC-SA 4\.0": "CC-BY-NC-SA-4.0",
    r"CC0": "CC0-1.0",
    r"LGPL 2\.1(?! or later)": "LGPL-2.1-only",
    r"LGPL 2\.1 or later": "LGPL-2.1-or-later",
    r"LGPL 3 or later": "LGPL-3.0-or-later",
    r"MPL 1\.1": "MPL-1.1",
    r"MPL 2\.0": "MPL-2.0",
    r"ODbL 1\.0": "ODbL-1.0",
    r"Unicode License v3": "Unicode-3.0",
    r"WordNet 3\.0": "LicenseRef-WordNet-3.0",
    r"SCOWL": "LicenseRef-SCOWL",
    r"public domain": "LicenseRef-Public-Domain",
}
_STATEMENT = re.compile(r"# Licence: (.*?)\n(?:# (?:Built by|Rebuild:|Checksum:)|\Z)", re.DOTALL)


def licences_of(paths: Iterable[str | Path]) -> list[str]:
    """Return the licences that these files state, as SPDX identifiers. An unknown one is given in the file's words."""
    found = set()
    for path in paths:
        header = "".join(takewhile(lambda line: line.startswith("#"), read_text(path).splitlines(keepends=True)))
        if stated := _STATEMENT.search(header):
            words = stated[1].replace("\n# ", " ")
            found |= {name for pattern, name in _IDENTIFIERS.items() if re.search(pattern, words)} or {words}
    return sorted(found)
