"""MkDocs hooks that make pages which are written for a Git host work in the site too.

The manual links to a few files outside docs/, as in `../lexicons/README.md`. They are added to the site under their
paths from the root of the repository, and the links in both directions are adjusted.
"""

import re
from pathlib import Path

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[2]
OUTSIDE_FILES = ("CHANGELOG.md", "editors/README.md", "lexicons/README.md", "lexicons/NOTICES")


def on_files(files: Files, config) -> Files:
    for path in OUTSIDE_FILES:
        files.append(File.generated(config, path, abs_src_path=str(ROOT / path)))
    return files


def on_page_markdown(markdown: str, page, **_) -> str:
    if page.file.src_uri in OUTSIDE_FILES:
        return markdown.replace("](../docs/", "](../").replace("](docs/", "](")
    return markdown.replace("](../", "](")


def on_page_content(html: str, **_) -> str:
    """Remove the backslash that protects `|` in the code of a table cell, as Git hosts do."""
    return re.sub(r"<td.*?</td>", lambda cell: cell[0].replace("\\|", "|"), html)
