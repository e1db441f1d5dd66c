"""Every example in the manual and the README works as it is written. `pages.py` says how blocks are marked."""

import shutil
from pathlib import Path

import pytest
from manual.pages import ROOT, run_page

PAGES = [ROOT / "README.md", *ROOT.glob("[a-z]*/README.md"), *ROOT.glob("docs/**/*.md")]
INPUTS = Path(__file__).with_name("files")


def name_of(page):
    return page.relative_to(ROOT).with_suffix("").as_posix().removeprefix("docs/").replace("/", "-")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", sorted(PAGES), ids=name_of)
def test_page(page):
    shutil.copytree(ROOT / "examples", "examples")
    if (INPUTS / name_of(page)).is_dir():
        shutil.copytree(INPUTS / name_of(page), ".", dirs_exist_ok=True)
    if failures := run_page(page.read_text("utf-8")):
        messages = (f"{page.relative_to(ROOT)}:{line}: {message}" for line, message in failures)
        pytest.fail("\n\n".join(messages), pytrace=False)


@pytest.mark.parametrize(
    ("page_text", "message"),
    [
        ("```\nrulenerc --version\n```", "neither run nor marked"),
        ("1. A step\n\n    ```yaml\n    a: b\n    ```", "neither run nor marked"),
        ("<!-- not run -->\n```sh\nfalse\n```", "unknown comment"),
        ("```sh\nrulenerc no-such-command\n```", "exit status is 2"),
        ("<!-- fails -->\n```sh\nrulenerc --version\n```", "exit status is 0"),
        ("<!-- not run: slow -->\n```sh\nrulenerc learn a --no-such-option\n```", "error"),
        ("```sh\nrulenerc studio a b\n```", "never ends"),
        ("```sh\necho pip install x\n```", "must not install"),
        ("```sh\nfalse | cat\n```", "exit status is 1"),
        ("```console\n$ rulenerc --version\nanother ...\n```", "the real text is"),
        ('```grammar\nphase p\n    rule r: "a" -> X\n        example "[b]X"\n```', "the example fails"),
        ("<!-- syntax only -->\n```grammar\nphase p\n    rule r: (\n```", "error"),
        ("```python\n1 / 0\n```", "ZeroDivisionError"),
        ("```python\nprint(1)\n```\n<!-- output -->\n```text\n2\n```", "the real text is"),
        ("Save this as `a`:\n\n```\nx\n```\n<!-- part of: a -->\n```\ny\n```", "the real text is"),
    ],
)
def test_a_wrong_block_is_reported(page_text, message):
    ((_, failure),) = run_page(page_text)
    assert message in failure
