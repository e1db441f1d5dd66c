"""MkDocs hooks that add to the site the few files outside docs/ to which the manual links.

Links are written to work on a Git host, as in `../lexicons/README.md`. In the site, docs/ is the root and these files
keep their paths from the root of the repository, so the links in both directions are adjusted.
"""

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
