from itertools import pairwise

import pytest

from rulenerc.cli.main import run
from rulenerc.formats.reader import RetagOptions
from rulenerc.formats.stream import ReadOptions, parse_corpus
from rulenerc.formats.surface import text_of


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
        (self.block,) = parse_corpus(content, ReadOptions(**options)).blocks
        self.format, self.tokens = self.block.source.format, self.block.tokens
        self.forms = self.tokens.first_readings("form").texts()
        self.sentences = [self.forms[start:end] for start, end in pairwise(self.tokens.sentences.tolist())]
        self.documents = self.tokens.documents.tolist()

    def __getitem__(self, column):
        return self.tokens.column(column).texts()

    @property
    def entities(self):
        spans = self.block.annotation().spans
        return [(" ".join(self.forms[start:end]), label) for start, end, label in spans.triples()]

    @property
    def text(self):
        return text_of(self.block).string

    def retagged(self, entities):
        """Returns the corpus with these entities in place of all its own."""
        return bytes(self.block.content.retag(self.tokens, entities, RetagOptions("NER", self.format)).data)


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
