import itertools

import numpy as np
import pytest
from learn import invented

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import score
from rulenerc.formats.stream import parse_corpus, read_corpus
from rulenerc.learn import candidates
from rulenerc.learn.corpus import sentence_folds, with_outermost
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.endings import declare_language, name_endings
from rulenerc.learn.lexicons.given import build_on
from rulenerc.learn.lexicons.harvest import harvest_names
from rulenerc.learn.lexicons.sources import FeatureSources, by_label
from rulenerc.learn.lexicons.triggers import harvest_triggers
from rulenerc.learn.output import Destination, recognizer_of
from rulenerc.learn.semi_crf import kernels
from rulenerc.learn.semi_crf.design import SparseRows, design
from rulenerc.learn.semi_crf.learner import learn
from rulenerc.learn.semi_crf.model import SpanProblem
from rulenerc.learn.semi_crf.shrinking import Limits
from rulenerc.learn.semi_crf.templates import informative_morphology, sections
from rulenerc.learn.semi_crf.to_grammar import decisions
from rulenerc.learn.semi_crf.train import SpanTrainer
from rulenerc.learn.settings import Settings, no_progress
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree


def learnt(tokens, **settings):
    return learn(tokens, Settings(world_lists=False, **settings))


def f1(learned, tokens):
    return score(tokens.entities(), recognizer_of(learned).run(tokens).result.spans).entities.f1


def forms(tokens):
    return tokens.first_readings("form").texts()


@pytest.fixture(scope="module")
def train():
    return invented.tokens(0, 500)


@pytest.fixture(scope="module")
def new_text():
    return invented.tokens(1, 200)


def test_new_names_are_typed_by_their_triggers_and_by_their_documents(train, new_text):
    assert f1(learnt(train), new_text) > 0.98
    assert f1(learnt(train, two_passes=False), new_text) < 0.85  # it guesses each second mention


def test_forms_alone_are_enough():
    def bare(form, lemma, upos, tag):
        return form, "_", "_", tag

    assert f1(learnt(invented.tokens(0, 500, bare)), invented.tokens(1, 200, bare)) > 0.95


def test_a_script_without_capitals_gets_a_model_of_name_words():
    def caseless(form, lemma, upos, tag):
        return form.lower(), "_", "_", tag

    learned = learnt(invented.tokens(0, 1200, caseless))
    assert "likely_words" in [item.name for item in learned.declarations if isinstance(item, tree.Phase)]
    assert f1(learned, invented.tokens(1, 200, caseless)) > 0.9


def test_the_endings_of_names_are_found(train):
    assert sorted(name_endings(train)) == ["ak", "ren"]


@pytest.mark.parametrize("corpus", ["invented", "eu"])
def test_the_written_grammar_predicts_exactly_what_the_model_does(corpus, train, request, tmp_path):
    tokens = (
        train
        if corpus == "invented"
        else read_corpus(request.getfixturevalue("shared") / "corpora/eu/dev.conllu").tokens
    )
    builder = GrammarBuilder.of(tokens)
    declare_language(builder)
    names = [lexicon.name for lexicon in harvest_names(builder)]
    layer = candidates.declare_candidates(builder)
    extractor = FeatureSources(by_label(builder, names), layers=[tree.Name(names[0])])
    looks = sections(builder, extractor, informative_morphology(builder))
    builder.overrides.clear()
    planned = design(builder, looks, builder.spans(layer).distinct_bounds())
    problem = SpanProblem.of(tokens, planned, np.ones(tokens.size))
    problem, fitted, *_ = SpanTrainer(problem, builder.folds, builder.gold, Limits(200), 0, no_progress).train()
    coarse = np.random.default_rng(0).integers(-1, 2, fitted.shape) / 2  # which makes ties and overlaps common
    coarse[0, 0] = -1
    for weights in (fitted, coarse):
        phase = tree.Phase(builder.unique_name("learned"), decisions(builder, problem, weights), "best", layer)
        builder.declarations.append(phase)
        Destination(tmp_path / "x.grammar").write(builder.finished(), [])
        found = Recognizer.load(tmp_path / "x.grammar").run(tokens).result.spans
        expected = problem.decode(problem.scores(weights))
        assert found.size > 100
        assert found.triples() == expected.triples()
        assert found.score.tolist() == expected.score.tolist()


def test_a_training_step_follows_the_gradient_over_all_labellings():
    bounds, gold_labels = [(0, 3), (0, 1), (1, 3), (1, 2), (2, 4), (3, 4)], np.array([0, 2, 0, 0, 1, 0], np.int32)
    count, (starts, ends) = len(bounds), np.array(bounds, np.int32).T.copy()
    before = np.random.default_rng(0).normal(size=(count, 3))
    shares = np.zeros_like(before)
    for labels in itertools.product(range(3), repeat=count):
        taken = [at for (start, end), label in zip(bounds, labels, strict=True) if label for at in range(start, end)]
        if len(taken) == len(set(taken)):
            shares[range(count), labels] += np.exp(before[range(count), labels].sum())
    gradient = shares / shares[0].sum() - np.eye(3)[gold_labels]
    weights, squares = before.copy(), np.ones(count)
    rows = SparseRows(np.arange(count + 1), np.arange(count, dtype=np.int32))
    candidates = kernels.TrainingSpans(np.array([0, count]), starts, ends, gold_labels, np.ones(count), rows)
    model = kernels.AdaGradState(3, weights, squares, np.ones_like(weights), np.zeros_like(weights), 0)
    scratch = kernels.ClusterBuffers(*np.empty((4, 3 * count)))
    kernels.train_epoch(np.zeros(1, np.int64), 1, candidates, model, np.array([1.0, 0.0]), 0, scratch)
    assert (before - weights) * np.sqrt(squares)[:, None] == pytest.approx(gradient)


def mentions(*names):
    """A document for each name."""
    lines = (f"# newdoc\n1\t{name}\t{name}\tPROPN\t_\t_\t_\t_\t_\tNER=B-WHO\n\n" for name in names)
    return parse_corpus("".join(lines)).tokens


def test_no_fold_sees_a_name_that_only_it_has():
    builder = GrammarBuilder.of(mentions("Ane", "Jon", "Ane", "Miren"))
    [lexicon] = harvest_names(builder)
    assert builder.spans(tree.Name(lexicon.name)).triples() == [(0, 1, "WHO"), (2, 3, "WHO")]
    assert builder.files["known-names.txt"].splitlines()[1:] == ["Ane\ttype=WHO", "Jon\ttype=WHO", "Miren\ttype=WHO"]


def test_no_fold_sees_a_type_that_the_lexicon_lacks():
    tokens = mentions(*["Ane"] * 5, *["Jon"] * 3)
    tokens = tokens.with_entities(
        Spans.of([(at, at + 1, "WHO" if at in (0, 1, 2, 5, 6) else "WHERE") for at in range(7)])
    )
    builder = GrammarBuilder.of(tokens)
    doubtful = harvest_names(builder)[1]
    assert builder.files["doubtful-names.txt"].splitlines()[1:] == ["Ane\ttype=WHERE"]
    assert {label for *_, label in builder.spans(tree.Name(doubtful.name)).triples()} == {"WHERE"}


def test_a_given_grammar_sees_neither_the_answers_nor_names_listed_from_its_own_fold(tmp_path):
    (tmp_path / "train-names.txt").write_text("Ane\nJon\n")
    (tmp_path / "hand.grammar").write_text(
        'lexicon seen = "train-names.txt"\nlexicon people = {"Miren"}\n'
        "phase found\n    keep @input\n    rule listed: seen | people -> WHO\n"
    )
    builder = GrammarBuilder.of(mentions("Ane", "Jon", "Ane", "Miren"))
    assert builder.spans(build_on(builder, tmp_path / "hand.grammar")[0]).start.tolist() == [0, 2, 3]


def test_a_given_grammar_is_corrected_and_its_knowledge_kept(train, new_text, tmp_path):
    places = {
        lemma
        for tokens in (train, new_text)
        for lemma in tokens.first_readings("lemma").at(tokens.entities().labelled("WHERE").end - 1).texts()
    }
    (tmp_path / "places.txt").write_text("\n".join(places))
    (tmp_path / "hand.grammar").write_text(
        'lexicon known_names = "places.txt"\nlet name_word = [upos = PROPN]\n'
        "phase candidates\n    rule place: name_word* known_names -> PLACE\n"
    )
    assert f1(learnt(train, on_top_of=tmp_path / "hand.grammar", max_rules=200), new_text) > 0.98


def test_unlabelled_text_supplies_names_that_training_lacks(train, new_text):
    text = Tokens.concat([train, new_text]).with_entities(Spans.none())
    assert f1(learnt(train, max_rules=99, unlabelled=text), new_text) > f1(learnt(train, max_rules=99), new_text) + 0.03


def test_triggers_are_the_words_beside_many_names_of_one_type(train):
    builder = GrammarBuilder.of(train)
    harvest_triggers(builder)
    expected = sorted(f"{word}\ttype={label}" for label, words in invented.TRIGGERS.items() for word in words)
    assert builder.files["triggers-before.txt"].splitlines()[1:] == expected


def test_a_student_learns_the_names_that_its_teacher_labelled(train, new_text):
    text = Tokens.concat([new_text, invented.tokens(2, 5), new_text])  # so that each name is in two folds
    assert f1(learnt(train, max_rules=2000, two_passes=False, teacher_labelled=text), new_text) > 0.95


def test_parts_of_a_corpus_keep_their_words_entities_and_documents(train):
    first = np.arange(len(train.sentences) - 1) < 200
    whole = Tokens.concat([train.select(first), train.select(~first)])
    assert forms(whole) == forms(train)
    assert whole.entities().triples() == train.entities().triples()
    assert whole.documents.tolist() == train.documents.tolist()


def test_folds_never_part_a_document(train):
    folds = sentence_folds(train, 10).reshape(-1, 5)
    assert (folds == folds[:, :1]).all()
    assert np.bincount(folds[:, 0]).tolist() == [10] * 10


def test_of_nested_entities_the_outermost_stay():
    nested = Spans.of([(0, 1, "LOC"), (0, 3, "ORG"), (2, 4, "PER"), (5, 6, "PER")])
    assert with_outermost(mentions(*"abcdef"), nested).entities().triples() == [(0, 3, "ORG"), (5, 6, "PER")]


def test_basque_is_learned_better_than_by_a_crf(shared):
    train, dev = (read_corpus(shared / f"corpora/eu/{name}.conllu").tokens for name in ("train", "dev"))
    assert f1(learn(train, Settings()), dev) >= 0.75
