import shlex

import pytest

from rulenerc.cli import main
from rulenerc.evaluate.notation import parse_passage


@pytest.fixture
def rulenerc(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder, and gives its status, its output and its messages."""
    monkeypatch.chdir(tmp_path)
    return lambda line: (main.run(shlex.split(line)), *capsys.readouterr())


@pytest.fixture
def write(tmp_path):
    """Writes files. A corpus is given in the notation of examples."""

    def write_files(**files):
        for name, text in files.items():
            content = as_conllu(text) if name.endswith("conllu") else text
            (tmp_path / name.replace("_", ".")).write_text(content, "utf-8")

    return write_files


def as_conllu(marked):
    columns, bounds, entities, *_ = parse_passage(marked)
    tags = {at: f"NER={'BI'[at > start]}-{label}" for start, end, label in entities for at in range(start, end)}
    lines = []
    for number, (start, end) in enumerate(zip(bounds, bounds[1:], strict=False), 1):  # noqa: RUF007
        lines.append(f"# sent_id = s{number}")
        for at in range(start, end):
            fields = (columns[name][at] for name in ("form", "lemma", "upos", "xpos", "feats"))
            lines.append("\t".join((str(at - start + 1), *fields, "_", "_", "_", tags.get(at, "_"))))
        lines.append("")
    return "\n".join(lines) + "\n"
