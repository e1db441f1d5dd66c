import json
import tomllib

import pytest

from rulenerc.cli.main import run
from rulenerc.corpus.language import load_language
from rulenerc.files import SHIPPED
from rulenerc.recipes.build import card_of
from rulenerc.recipes.card import shipped_cards
from rulenerc.recipes.licences import licences_of
from rulenerc.recipes.recipe import find_recipe, read_recipe
from rulenerc.recognizer import Recognizer

# Written for this project, with invented people; model-labelled. Each has a person, a place and an organization.
SENTENCES = {
    "da": ("I går mødte {} sine venner i {}, og hun arbejder nu for {}.", "Mette Vestergaard", "Aarhus", "Danske Bank"),
    "en": ("Yesterday {} flew to {} for a meeting with the {}.", "Maria Kendrick", "Lisbon", "World Bank"),
    "eu": ("Atzo {} {} hitz egin zuen, {} erabakiaz.", "Ane Zubeltzuk", "Bilbon", "Eusko Jaurlaritzaren"),
    "fi": ("Eilen {} kävi {} ja tapasi {} johtajan.", "Matti Virtanen", "Oulussa", "Suomen Punaisen Ristin"),
    "hr": ("Jučer je {} u {} govorio o odluci {}.", "Ivan Horvat", "Splitu", "Hrvatske narodne banke"),
    "hu": ("Tegnap {} {} járt, ahol a {} vezetőjével beszélt.", "Kovács Zoltán", "Szegeden", "Magyar Nemzeti Bank"),
    "lv": ("Vakar {} viesojās {} un tikās ar {} rektoru.", "Jānis Bērziņš", "Liepājā", "Latvijas Universitātes"),
    "nb": ("I går reiste {} til {} for å møte ledelsen i {}.", "Kari Nordbø", "Bergen", "Norges Bank"),
    "pt": ("Ontem, {} chegou ao {} para uma reunião na {}.", "Ana Figueiredo", "Brasil", "Universidade de São Paulo"),
    "ru": ("Вчера {} прилетела в {} на встречу с главой {}.", "Анна Смирнова", "Москву", "Сбербанка"),
    "sk": ("Včera {} v {} hovoril o rozhodnutí {}.", "Ján Kováč", "Košiciach", "Národnej banky Slovenska"),
    "tr": ("Dün {} {} konuştu ve {} kararını eleştirdi.", "Ayşe Yılmaz", "İzmir'de", "Anayasa Mahkemesi"),
}


def test_every_recognizer_is_listed_with_its_labels_and_terms(capsys):
    assert run(["recognizers", "--json"]) == 0
    cards = json.loads(capsys.readouterr().out)
    assert list(cards) == list(SENTENCES) == sorted(path.stem for path in SHIPPED.glob("compiled/*.grammar"))
    assert all({*card["labels"]} - {"MISC"} == {"LOC", "ORG", "PER"} for card in cards.values())
    assert run(["recognizers"]) == 0
    assert [line[:2] for line in capsys.readouterr().out.splitlines() if "no commercial use" in line] == ["eu"]


@pytest.mark.parametrize("code", SENTENCES)
def test_it_finds_names_in_plain_text_without_a_warning(code, tmp_path, capsys):
    sentence, *names = SENTENCES[code]
    (tmp_path / "news.txt").write_text(sentence.format(*names), "utf-8")
    assert run(["apply", code, str(tmp_path / "news.txt"), "-o", str(tmp_path / "names.tsv")]) == 0
    rows = [line.split("\t") for line in (tmp_path / "names.tsv").read_text("utf-8").splitlines()[1:]]
    assert [(row[2], row[4]) for row in rows] == list(zip(names, ("PER", "LOC", "ORG"), strict=True))
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("code", SENTENCES)
def test_its_learned_part_is_short_and_states_its_terms_and_its_command(code):
    grammar = SHIPPED / "compiled" / f"{code}.grammar"
    lines = map(str.strip, grammar.read_text("utf-8").splitlines())
    assert sum(bool(line) and not line.startswith(("#", "example ")) for line in lines) <= 1000
    for path in (grammar, *grammar.with_suffix("").glob("*.txt")):
        _, licence, command = path.read_text("utf-8").splitlines()[:3]
        assert licence.startswith("# Licence: ")
        assert command == f"# Rebuild: rulenerc build {code} --corpora ../shared/corpora -o compiled/{code}.grammar"


@pytest.mark.parametrize("code", SENTENCES)
def test_its_card_is_true(code, shared):
    recipe = read_recipe(find_recipe(code), shared / "corpora")
    assert card_of(Recognizer.load(code), recipe, load_language(code)) == shipped_cards()[code]


def test_the_metadata_states_every_licence_that_the_package_carries():
    lists = [path for folder in ("lexicons", "compiled") for path in (SHIPPED / folder).rglob("*.txt")]
    lists = [path for path in lists if path.parent.name != "build"]
    metadata = tomllib.loads((SHIPPED / "pyproject.toml").read_text("utf-8"))["project"]
    assert [path.name for path in lists if not licences_of([path])] == []
    assert sorted(metadata["license"].split(" AND ")) == licences_of(lists)
