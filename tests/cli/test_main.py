import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from rulenerc.cli.main import COMMANDS, run


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        run([command, "--help"])
    assert f"usage: rulenerc {command}" in capsys.readouterr().out


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rulenerc", "--help"], capture_output=True, text=True
    )
    assert "find the named entities" in done.stdout
    assert "numpy" not in done.stderr


@pytest.mark.parametrize(("typed", "offered"), [("rulenerc ap", "apply"), ("rulenerc apply --sch", "--scheduler")])
def test_bash_completes(typed, offered, capsys):
    assert run(["completion", "bash"]) == 0
    words = typed.split()
    asking = f"COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1}"
    asking += f"; COMP_LINE={shlex.quote(typed)}; COMP_POINT={len(typed)}"
    script = f'{capsys.readouterr().out}\n{asking}; _shtab_rulenerc; echo "${{COMPREPLY[@]}}"'
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout.split() == [offered]


@pytest.mark.parametrize(("feats", "warned"), [("Case=Gen", []), ("Gender=Fem", ["Case", "Number"])])
def test_features_are_missed_aloud_only_if_all_are_absent(tmp_path, capsys, feats, warned):
    (tmp_path / "a.grammar").write_text("phase p\n    rule r: [Case = Gen or Number = Plur] -> X\n")
    (tmp_path / "in.conllu").write_text(f"1\ta\t_\t_\t_\t{feats}\t_\t_\t_\t_\n\n")
    assert run(["apply", str(tmp_path / "a.grammar"), str(tmp_path / "in.conllu")]) == 0
    assert [line.split()[-1] for line in capsys.readouterr().err.splitlines()] == warned


def test_reports_are_utf8_in_any_locale(tmp_path):
    (tmp_path / "a.grammar").write_text("let año = [Cse = Gen]\n")
    command, narrow = [sys.executable, "-m", "rulenerc", "check", "a.grammar"], {"PYTHONIOENCODING": "ascii"}
    assert (
        "let año" in subprocess.run(command, cwd=tmp_path, env=os.environ | narrow, capture_output=True).stdout.decode()
    )


@pytest.mark.parametrize(("corpus", "status"), [("en.conllu", 0), ("missing.conllu", 1)])
def test_apply_ends_with_its_status_its_whole_output_and_the_exit_handlers_of_libraries(corpus, status):
    script = """
import atexit
from rulenerc.cli import main
run = main.run
main.run = lambda argv: atexit.register(print, "handled", flush=True) and run(argv)
main.main()
"""
    folder = Path(__file__).parents[1] / "released"
    command = [sys.executable, "-c", script, "apply", "init/names.grammar", corpus, "--to", "tsv"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    table = "" if status else (folder / "entities" / "init.tsv").read_text(encoding="utf-8")
    assert (done.returncode, done.stdout) == (status, table + "handled\n")


def test_a_warning_that_many_files_cause_is_summed_up(tmp_path, capsys):
    for number in range(8):
        (tmp_path / f"{number}.txt").write_text("North and South Korea\n")
        (tmp_path / f"{number}.ann").write_text("T1\tLOC 0 5;16 21\tNorth Korea\n")
    assert run(["convert", str(tmp_path), "--to", "tsv"]) == 0
    messages = capsys.readouterr().err
    assert messages.count(".ann:1: warning: an entity in several") == 5 and "in 3 more file(s): an entity" in messages
