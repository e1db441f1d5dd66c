import subprocess
import sys

GRAMMAR = """\
language xx
lexicon bodies = {"Punainen Risti"} by every word
phase p
    rule r: bodies -> ORG
"""


def explained(folder, *words):
    (folder / "xx").mkdir()
    (folder / "xx/language.yaml").write_text("endings: [ssa, n]\nstem_changes: {nen: [se]}\n")
    (folder / "a.grammar").write_text(GRAMMAR)
    rows = [
        f"{number}\t{form}\t{lemma}\t_\t_\t{feats}\t_\t_\t_\t_\n"
        for number, (form, lemma, feats) in enumerate(words, 1)
    ]
    (folder / "a.conllu").write_text("".join(rows) + "\n")
    command = [sys.executable, "-m", "rulenerc", "explain", "a.grammar", "a.conllu", "-s", "1", "-w", "1-2"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=True).stdout


def test_the_entry_and_the_word_at_which_it_fails_are_named(tmp_path):
    text = explained(tmp_path, ("Punaisessa", "punainen", "_"), ("Torilla", "Tori", "_"), ("on", "olla", "_"))
    assert "the entry “Punainen Risti” matches “Punaisessa”, but “Torilla” does not match “Risti”" in text
    assert "no entry starts" not in text
    assert "“Torilla” is looked up by the form Torilla; the lemma" in text
    assert "“on”" not in text


def test_the_keys_of_a_word_that_starts_no_entry_are_shown(tmp_path):
    text = explained(tmp_path, ("Sinisessa", "sininen", "_"), ("Risti", "Risti", "_"))
    assert "no entry starts at “Sinisessa”" in text
    assert "“Sinisessa” is looked up by the form Sinisessa; the stems Sinise, Sininen; the lemma sininen" in text


def test_a_disagreement_is_named(tmp_path):
    text = explained(tmp_path, ("Punaisessa", "punainen", "Case=Ine"), ("Ristin", "risti", "Case=Gen"))
    assert "the entry “Punainen Risti” has the words of “Punaisessa Ristin”, but they do not agree in Case" in text
