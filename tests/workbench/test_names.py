import csv
import json
from pathlib import Path

from rulenerc.workbench.names import list_names


def corpus(*documents):
    """Write documents that are given as lists of mentions, such as "ORG Suomen Pankki"."""
    lines = []
    for number, mentions in enumerate(documents):
        lines.append(f"# newdoc id = d{number}")
        for label, *words in map(str.split, mentions):
            tagged = [("ja", "O"), *((word, f"{'BI'[at > 0]}-{label}") for at, word in enumerate(words))]
            lines += ["\t".join([str(at), word, *"_" * 7, f"NER={tag}"]) for at, (word, tag) in enumerate(tagged, 1)]
            lines.append("")
    Path("c.conllu").write_text("\n".join(lines) + "\n", "utf-8")
    return "c.conllu"


def variants(names):
    return {name.name: set(name.variants) for name in names}


def test_inflected_forms_and_acronyms_are_one_name(rulenerc):
    corpus(["ORG Suomen Punaisessa Ristissä"], ["ORG Suomen Punainen Risti", "ORG SPR"])
    status, out, _ = rulenerc("names c.conllu --language fi --json")
    forms = {"Suomen Punaisessa Ristissä": 1, "Suomen Punainen Risti": 1, "SPR": 1}
    expected = {"name": "Suomen Punainen Risti", "type": "ORG", "mentions": 3, "documents": 2, "variants": forms}
    assert (status, json.loads(out)) == (0, [expected])


def test_a_surname_joins_within_a_document_if_one_name_fits(rulenerc):
    documents = ["PER Kendrick", "PER Maria Kendrick"], ["PER Kendrick"], ["PER Al Roe", "PER Bo Roe", "PER Roe"]
    counts = {name.name: (name.mentions, name.documents) for name in list_names(corpus(*documents))}
    assert counts == {"Maria Kendrick": (2, 1), **dict.fromkeys(("Kendrick", "Al Roe", "Bo Roe", "Roe"), (1, 1))}


def test_entries_with_the_same_standard_name_are_one_name(rulenerc):
    Path("l.txt").write_text("Pori Jazz\nPori Jatseilla\tname=Pori Jazz\n", "utf-8")
    Path("g.grammar").write_text('language fi\nlexicon l = "l.txt" by every word\nphase p\n    rule r: l -> EVENT\n')
    Path("t.txt").write_text("Olin Pori Jatseilla. Pori Jazzissa satoi.\n", "utf-8")
    assert variants(list_names("t.txt", "g.grammar")) == {"Pori Jazz": {"Pori Jatseilla", "Pori Jazzissa"}}


def test_a_name_without_a_nominative_is_restored(rulenerc):
    path = corpus(["LOC Oulun", "LOC Oulussa", "PER Tarja Halosen", "PER Haloselle"])
    expected = {"Oulu": {"Oulun", "Oulussa"}, "Tarja Halonen": {"Tarja Halosen", "Haloselle"}}
    assert variants(list_names(path, language="fi")) == expected


def test_names_that_only_look_alike_stay_apart(rulenerc):
    path = corpus(["PER Gregor VI", "PER Gregor VII", "ORG Telekom", "ORG Telekomu", "LOC Martin", "PER Martina"])
    names = list_names(path, language="sk")
    assert [name.name for name in names] == ["Telekom", "Gregor VI", "Gregor VII", "Martin", "Martina"]


def test_a_grammar_finds_the_names(rulenerc):
    grammar = 'language fi\nlexicon towns = {"Turku", "Salo"} by every word\nphase p\n    rule town: towns -> LOC\n'
    Path("g.grammar").write_text(grammar, "utf-8")
    Path("in.txt").write_text("Asun Turussa. Menen Turkuun. Tämä on Salon tori.", "utf-8")
    lines = rulenerc("names in.txt -g g.grammar")[1].splitlines()
    assert " ".join(lines[1].split()) == "2 1 LOC Turku Turussa (1); Turkuun (1)"
    assert " ".join(lines[2].split()) == "1 1 LOC Salo Salon (1)"


def test_text_stays_text_in_a_table_and_on_the_page(rulenerc):
    corpus(["ORG =1+1", "ORG <script>"])
    assert rulenerc("names c.conllu -o n.csv")[0] == rulenerc("names c.conllu -o n.html")[0] == 0
    rows = list(csv.reader(Path("n.csv").read_text("utf-8").splitlines()))
    assert rows[2] == ["'=1+1", "ORG", "1", "1", "'=1+1 (1)"]
    page = Path("n.html").read_text("utf-8")
    assert "<script>" not in page
    assert "ja <mark>&lt;script&gt;</mark><small>d0, sentence 2</small>" in page


def test_mistakes_are_explained(rulenerc):
    corpus(["LOC Oulu"])
    Path("in.txt").write_text("Oulu on kaupunki.", "utf-8")
    assert "there is no language 'fin'" in rulenerc("names c.conllu --language fin")[2]
    assert "cannot be written as a .xlsx file" in rulenerc("names c.conllu -o n.xlsx")[2]
    assert "--grammar" in rulenerc("names in.txt")[2]
    assert rulenerc("names in.txt -o in.txt")[0] != 0
    assert Path("in.txt").read_text("utf-8") == "Oulu on kaupunki."
