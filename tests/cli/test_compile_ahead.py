from importlib import import_module
from unittest.mock import Mock

from rulenerc.cli import compile_ahead
from rulenerc.native.link import BEFORE_COMPILING


def test_a_helper_compiles_only_when_a_kernel_is_missing_and_is_stopped(monkeypatch):
    monkeypatch.setattr("subprocess.Popen", popen := Mock())
    monkeypatch.setattr(compile_ahead, "usable_cores", lambda: 2)
    with compile_ahead.compiling_ahead():
        popen.assert_not_called()
        for listener in tuple(BEFORE_COMPILING):
            listener()
        assert popen.call_count == 1 and not BEFORE_COMPILING
    assert [call[0] for call in popen.return_value.method_calls] == ["terminate", "wait"]
    for name in compile_ahead.MODULES:
        assert any(hasattr(value, "kernel_function") for value in vars(import_module(f"rulenerc.{name}")).values())
