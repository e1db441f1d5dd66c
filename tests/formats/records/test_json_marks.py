import json
import random

import numpy as np

from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import RulenercError
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import strings
from rulenerc.formats.records.json_file import JsonTable

PIECES = [b'"a"', b'""', '"é"'.encode(), rb'"\u00e9\""', rb'"\\"', rb'"\x"', b'"\t"', b'"\xff"', b'"', b"1", b" ", b","]


def test_lists_of_strings_are_accepted_and_read_exactly_as_json_does():
    generator, accepted = random.Random(0), 0
    for _ in range(600):
        value = generator.choice([b",", b" ,\r\t", b""]).join(generator.choices(PIECES, k=generator.randint(0, 3)))
        data = b'{"a": ["x"], "b": [%b]}\n{"a": []}%b\n' % (value, b" " * generator.choice([0, 100]))
        try:
            expected = json.loads(b"[%b]" % value)
        except ValueError:
            expected = None
        table = JsonTable(Chunk(data, Vocabularies()))
        try:
            table.check(["a"])
        except RulenercError:
            assert expected is None, value
            continue
        assert expected is not None, value
        if all(isinstance(item, str) for item in expected):
            sizes, values = table.items("b")
            assert (strings(values), np.asarray(sizes).tolist()) == (expected, [len(expected), 0])
            accepted += 1
    assert accepted > 100
