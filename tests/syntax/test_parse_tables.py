import lark
import pytest

from rulenerc.diagnostics import RulenercError
from rulenerc.files import SHIPPED, read_text
from rulenerc.syntax import parser


def test_cached_tables_parse_and_complain_as_new_ones_do(tmp_path, monkeypatch):
    def outcome():
        parser._lark.cache_clear()
        with pytest.raises(RulenercError) as raised:
            parser.parse_grammar.__wrapped__("phase p\n    rule r: [upos = ] -> X\n")
        return parser.parse_grammar.__wrapped__(read_text(SHIPPED / "compiled/eu.grammar")), str(raised.value)

    monkeypatch.setenv("RULENERC_CACHE", str(tmp_path))
    new = outcome()
    monkeypatch.setattr(lark.Lark, "open", None)
    assert outcome() == new
