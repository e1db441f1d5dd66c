from itertools import pairwise

import pytest

from rulenerc.cli.main import run
from rulenerc.formats.stream import ReadOptions, parse_corpus


@pytest.fixture
def cli(capsysbinary, tmp_path, monkeypatch):
    """Runs the command in a scratch folder, where `names.grammar` marks runs of capitalized words."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "names.grammar").write_text("phase p\n    rule name: [capitalized]+ -> NE\n")

    def call(*arguments, status=0):
        found = run(list(map(str, arguments)))
        out, err = capsysbinary.readouterr()
        assert found == status, err.decode()
        call.notices = err.decode()
        return err.decode() if status else out.decode()

    return call


@pytest.fixture
def write(tmp_path):
    def call(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return call


class Seen:
    """A corpus in plain lists."""

    def __init__(self, content, **options):
        self.block = block = parse_corpus(content, ReadOptions(**options))
        self.format, forms, bounds = block.source.format, block.first("form").texts(), block.sentences.tolist()
        self.sentences = [forms[start:end] for start, end in pairwise(bounds)]
        self.documents = block.documents.tolist()

    def __getitem__(self, column):
        return self.block.column(column).texts()

    @property
    def entities(self):
        forms = self.block.first("form").texts()
        return [(" ".join(forms[start:end]), label) for start, end, label in self.block.annotation().spans.triples()]


@pytest.fixture
def read():
    return Seen


@pytest.fixture
def conllu():
    """Lines of `ID form [MISC]` become ten fields; comments and blank lines stay."""

    def row(line):
        if not line[:1].isdigit():
            return line
        number, form, *misc = line.split(" ")
        return "\t".join((number, form.replace("~", " "), *"_______", *(misc or "_")))

    return lambda *lines: "\n".join(map(row, lines)) + "\n"
