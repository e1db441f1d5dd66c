"""A child process can tag, whatever another thread of its parent was doing when it forked."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rulenerc import Recognizer
from rulenerc.native import interner, link
from rulenerc.native.growing import GrowableArray
from rulenerc.native.kernel import kernel
from rulenerc.syntax import parser

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
GRAMMAR = "phase p\n    rule r: [form ~ /new[0-9]+/] -> X\n"
FORKING = threading.Event()
os.register_at_fork(before=FORKING.set)  # this runs before rulenerc's hook, which was registered earlier


def in_child_while(monkeypatch, owner, name, work):
    """Fork while a thread doing `work` is inside `owner.name`, and tell whether `work` then succeeds in the child."""
    original, inside = getattr(owner, name), threading.Event()

    def paused(*arguments, **keywords):
        inside.set()
        FORKING.wait()
        return original(*arguments, **keywords)

    monkeypatch.setattr(owner, name, paused)
    FORKING.clear()
    with ThreadPoolExecutor(1) as pool:
        in_thread = pool.submit(work)
        assert inside.wait(300)
        if not (child := os.fork()):
            signal.alarm(300)  # ends a child that hangs
            try:
                os._exit(0 if work() else 1)
            finally:
                os._exit(2)
        return in_thread.result() and os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize(("owner", "name"), [(interner, "_intern"), (interner, "_rehash"), (GrowableArray, "extend")])
def test_while_another_thread_fills_a_table(monkeypatch, owner, name):
    recognizer, words = Recognizer.from_text(GRAMMAR), [f"new{number}" for number in range(500)]
    assert in_child_while(monkeypatch, owner, name, lambda: [entity.text for entity in recognizer.tag(words)] == words)


def tripled(number: int) -> int:
    return 3 * number


def test_while_another_thread_links_a_kernel(monkeypatch):
    compiled = kernel(tripled)
    assert in_child_while(monkeypatch, link, "_address", lambda: compiled(5) == 15)


def test_while_another_thread_parses(monkeypatch):
    def work():
        return len(Recognizer.from_text(f"{GRAMMAR}# {os.getpid()}\n").tag(["new1", "old"])) == 1

    assert in_child_while(monkeypatch, parser, "_lark", work)
