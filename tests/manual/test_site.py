"""The command reference is up to date, and the site builds."""

import re
import runpy
import subprocess
import sys

import pytest
from manual.pages import ROOT


def test_the_command_reference_is_up_to_date():
    generator = runpy.run_path(str(ROOT / "docs/tools/command_reference.py"))
    page = generator["PAGE"].read_text("utf-8")
    assert page.splitlines() == generator["page_text"]().splitlines(), "run: python docs/tools/command_reference.py"


def test_the_site_builds_and_loads_nothing_from_other_hosts(tmp_path):
    pytest.importorskip("material")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", str(tmp_path)]
    build = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert build.returncode == 0, build.stderr
    assert "Glossary" in (tmp_path / "search/search_index.json").read_text("utf-8")
    for page in tmp_path.rglob("*.html"):
        assert not re.findall(r'<(?!a\b)\w+[^>]*\b(?:src|href)="(?:https?:)?//[^"]*', page.read_text("utf-8")), page
