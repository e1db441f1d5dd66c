import itertools
import random
import subprocess
import sys
import unicodedata
from dataclasses import replace

import numpy as np
import pytest

from rulenerc.diagnostics import RulenercError
from rulenerc.learn.teacher.model import Teacher, fine_tune
from rulenerc.learn.teacher.settings import TeacherSettings
from rulenerc.learn.teacher.tags import TagDecoder, checked_tags
from rulenerc.learn.teacher.windows import batches_by_length, windows

NAMES = {"Ane": "PER", "Iñaki": "PER", "Jon Sarasua": "PER", "Bilbo": "LOC", "Euskal Herria": "LOC"}
FILLERS = ["eta", "da", "gaur", "ez", ".", ",", "(", ")", "-"]
TITLES = {"jauna": "PER", "hiria": "LOC"}  # they alone tell what Leon is


def sentence(chance, phrases):
    words, tags = [], []
    for _ in range(phrases):
        name, type_ = chance.choice(list(NAMES.items()))
        title = chance.choice(list(TITLES))
        parts, labels = chance.choice(
            [
                ([chance.choice(FILLERS)], ["O"]),
                (name.split(), [f"B-{type_}", f"I-{type_}"][: len(name.split())]),
            ]
        )
        if phrases == 1:
            parts, labels = ["Leon", title], [f"B-{TITLES[title]}", "O"]
        words += parts
        tags += labels
    return words, tags


@pytest.fixture(scope="module")
def corpus():
    chance = random.Random(0)
    lengths = [1] * 60 + [2, 3, 6] * 20 + [*range(19, 24)] * 40  # a random encoder must meet every position
    return tuple(zip(*(sentence(chance, phrases) for phrases in lengths), strict=True))


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    """Settings for a random one-layer encoder with 32 positions."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("encoder")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "Leon", "Bil", "##bo", *FILLERS, *TITLES]
    pieces += [word for name in NAMES if name != "Bilbo" for word in name.split()]
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    transformers.BertTokenizerFast.from_pretrained(folder, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=32, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return TeacherSettings(str(folder), epochs=1, learning_rate=0.005, batch_pieces=128, bfloat16=False)


@pytest.fixture(scope="module")
def teacher(corpus, training, tmp_path_factory):
    return fine_tune(*corpus, tmp_path_factory.mktemp("teacher"), replace(training, epochs=12))


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def stop_at(last):
    def progress(done, total):
        if done == last:
            raise KeyboardInterrupt

    return progress


def test_labels_new_sentences_in_their_order_however_long(teacher):
    chance = random.Random(1)
    sentences, tags = zip(*(sentence(chance, phrases) for phrases in (5, 300, 0, 2, 40)), strict=True)
    assert teacher.label(sentences) == list(tags)
    assert teacher.label([]) == []


def test_padding_does_not_change_a_result(teacher):
    [alone] = teacher.log_probabilities([["Leon", "da"]])
    padded, _ = teacher.log_probabilities([["Leon", "da"], ["eta"] * 20])
    assert np.exp(padded) == pytest.approx(np.exp(alone), abs=1e-4)


def test_odd_words_leave_their_neighbours_tags_in_place(teacher):
    words = ["\u200b", "Ane", "", "-" * 500, "[SEP]", "eta da", "Bilbo", unicodedata.normalize("NFD", "Iñaki")]
    [tags] = teacher.label([words])
    assert [tags[at] for at in (1, 6, 7)] == ["B-PER", "B-LOC", "B-PER"]


@pytest.mark.parametrize("bfloat16", [False, True])
def test_a_resumed_run_ends_like_an_unbroken_one(corpus, training, tmp_path, bfloat16):
    training = replace(training, save_seconds=0, bfloat16=bfloat16)
    fine_tune(*corpus, tmp_path / "unbroken", training)
    with pytest.raises(KeyboardInterrupt):
        fine_tune(*corpus, tmp_path / "resumed", training, stop_at(5))
    with pytest.raises(RulenercError, match="not contain a fully trained teacher"):
        Teacher(tmp_path / "resumed")
    steps = []
    fine_tune(*corpus, tmp_path / "resumed", training, lambda done, total: steps.append(done))
    assert steps[0] == 6
    assert weights(tmp_path / "resumed") == weights(tmp_path / "unbroken")
    assert [path.name for path in (tmp_path / "resumed").glob("*.safetensors")] == ["model.safetensors"]
    assert {path.suffix for path in (tmp_path / "resumed").iterdir()} <= {".json", ".safetensors", ".txt"}


def test_the_seed_matters(corpus, training, tmp_path):
    for seed in "01":
        fine_tune(*corpus, tmp_path / seed, replace(training, seed=int(seed)))
    assert weights(tmp_path / "0") != weights(tmp_path / "1")


@pytest.mark.parametrize("frozen", [False, True])
def test_embeddings_stay_as_they_were_if_frozen(corpus, training, tmp_path, frozen):
    from safetensors.numpy import load_file

    fine_tune(*corpus, tmp_path, replace(training, freeze_embeddings=frozen))
    before = load_file(f"{training.model}/model.safetensors")["embeddings.word_embeddings.weight"]
    after = load_file(tmp_path / "model.safetensors")["bert.embeddings.word_embeddings.weight"]
    assert np.array_equal(before, after) == frozen


def test_a_finished_teacher_is_reused_and_never_overwritten(corpus, training, tmp_path):
    fine_tune(*corpus, tmp_path, training)
    steps = []
    teacher = fine_tune(*corpus, tmp_path, training, lambda *step: steps.append(step))
    assert teacher.label([["Ane", "eta", "Bilbo"]]) == [["B-PER", "O", "B-LOC"]]
    assert steps == []
    with pytest.raises(RulenercError, match="differs in: epochs, corpus"):
        fine_tune(corpus[0][1:], corpus[1][1:], tmp_path, replace(training, epochs=2))


def test_a_folder_of_other_files_is_left_alone(corpus, training, tmp_path):
    (tmp_path / "config.json").write_text("mine")
    with pytest.raises(RulenercError, match="needs an empty folder"):
        fine_tune(*corpus, tmp_path, training)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["checkpoint.safetensors", "teacher.json"])
def test_a_damaged_file_is_named(corpus, training, tmp_path, name):
    with pytest.raises(KeyboardInterrupt):
        fine_tune(*corpus, tmp_path, replace(training, save_seconds=0), stop_at(1))
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:20])
    with pytest.raises(RulenercError, match=f"{name}: error: .* is damaged"):
        fine_tune(*corpus, tmp_path, training)


def test_a_damaged_model_is_named(corpus, training, tmp_path):
    fine_tune(*corpus, tmp_path, training)
    (tmp_path / "model.safetensors").write_bytes(weights(tmp_path)[:20])
    with pytest.raises(RulenercError, match="cannot load the model"):
        Teacher(tmp_path)


def test_a_wrong_model_or_device_leaves_nothing_behind(corpus, training, tmp_path):
    with pytest.raises(RulenercError, match="cannot load the model"):
        fine_tune(*corpus, tmp_path / "teacher", replace(training, model=str(tmp_path)))
    with pytest.raises(RulenercError, match="cannot use the device 'gpu'"):
        fine_tune(*corpus, tmp_path / "teacher", replace(training, device="gpu"))
    assert not any(tmp_path.iterdir())


def test_without_the_extra_the_error_says_how_to_install_it(tmp_path):
    program = (
        "import sys; sys.modules['torch'] = None; from rulenerc.learn.teacher.model import *; fine_tune([], [], None)"
    )
    assert '"torch>=' in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr


@pytest.mark.parametrize("setting", [{"epochs": 0}, {"learning_rate": float("nan")}, {"seed": -1}])
def test_senseless_settings_are_refused(setting):
    with pytest.raises(RulenercError, match="must be"):
        TeacherSettings(**setting)


@pytest.mark.parametrize(
    ("tags", "cause"),
    [([], "tags for 0"), ([["O", "O"]], "1 words and 2 tags"), ([["PER"]], "the tag 'PER'"), ([["O"]], "no labelled")],
)
def test_unusable_tags_are_refused(tags, cause):
    with pytest.raises(RulenercError, match=cause):
        checked_tags([["Ane"]], tags)


def test_iob1_becomes_bio():
    assert checked_tags(["abcd"], [["I-PER", "I-PER", "I-LOC", "B-LOC"]]) == [["B-PER", "I-PER", "B-LOC", "B-LOC"]]


def test_decoding_finds_the_best_well_formed_tags():
    tags = ["B-A", "B-B", "I-A", "I-B", "O"]
    paths = [path for path in itertools.product(tags, repeat=3) if "I-" not in path[0]]
    paths = [path for path in paths if all(b[0] != "I" or a[2:] == b[2:] for a, b in itertools.pairwise(path))]
    for scores in np.log(np.random.default_rng(0).dirichlet(np.ones(5), (50, 3))):
        best = max(paths, key=lambda path: scores[range(3), list(map(tags.index, path))].sum())
        assert TagDecoder(tags).decode(scores) == list(best)


def test_windows_answer_for_each_word_once_and_give_it_context():
    chance = random.Random(0)
    for _ in range(300):
        room = chance.randint(8, 40)
        words = [[word] * chance.choice([1, 1, 2, 3, 50]) for word in range(chance.randint(0, 60))]
        cut = list(windows(0, words, room))
        assert [window.pieces[at] for window in cut for at in window.first_pieces] == list(range(len(words)))
        assert [word for window in cut for word in window.words] == list(range(len(words)))
        for window in cut:
            assert len(window.pieces) <= room
            assert window.pieces[0] <= max(0, window.words.start - 1)
            assert window.pieces[-1] >= min(len(words) - 1, window.words.stop)


def test_batches_hold_windows_of_like_length():
    cut = [window for length in (9, 2, 30, 3, 8, 2) for window in windows(0, [[0]] * length, 40)]
    lengths = [[len(window.pieces) for window in batch] for batch in batches_by_length(cut, 20)]
    assert lengths == [[2, 2, 3], [8, 9], [30]]
