"""Sort the words of XLM-RoBERTa's vocabulary, which covers a hundred languages, into classes that bear on names.

A word's translations lie near it among the model's embeddings. So a logistic regression on the seeds in
word-class-seeds.yaml, and on the shipped lists of names, finds the same classes in the other languages. No corpus with
entities is used.
"""

import json
from pathlib import Path

import numpy as np
import yaml
from huggingface_hub import hf_hub_download
from lexicon_file import read_lexicon, write_lexicon
from safetensors import safe_open
from sklearn.linear_model import LogisticRegression

MODEL = "FacebookAI/xlm-roberta-base"
WORD_START = "▁"
OTHER = "OTHER"
MIN_LETTERS, MIN_PROBABILITY = 3, 0.5
OTHER_WORDS = 6000  # random words, which stand for those of no class
MAX_SEEDS = 1200  # of one class
SOURCE = {
    "source": f"model-labelled, by a classifier over the word embeddings of {MODEL} (Conneau et al. 2020).",
    "licence": "MIT, as the model.",
}


def vocabulary() -> tuple[dict[str, float], dict[str, np.ndarray]]:
    """Return the log probability and the embedding of each piece that starts a word and consists of letters."""
    pieces = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_text(encoding="utf-8"))["model"]["vocab"]
    with safe_open(hf_hub_download(MODEL, "model.safetensors"), "numpy") as weights:
        embeddings = weights.get_tensor("roberta.embeddings.word_embeddings.weight")
    rows = {piece[1:]: at for at, (piece, _) in enumerate(pieces) if piece[0] == WORD_START and piece[1:].isalpha()}
    vectors = embeddings[list(rows.values())]
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return {word: pieces[at][1] for word, at in rows.items()}, dict(zip(rows, vectors, strict=True))


def classified(words: list[str], seeds: dict[str, list[str]], vectors: dict[str, np.ndarray]) -> list[str]:
    """Return a typed entry for each of the words that probably belongs to one of the seeds' classes."""
    known, random = set(words), np.random.default_rng(0)
    labels: dict[str, str] = {}
    for label, listed in seeds.items():
        fresh = [word for word in dict.fromkeys(listed) if word in known and word not in labels]
        limit = OTHER_WORDS if label == OTHER else MAX_SEEDS
        labels |= dict.fromkeys(random.permutation(fresh)[:limit].tolist(), label)
    model = LogisticRegression(C=4, max_iter=200, class_weight="balanced")
    model.fit(np.array([vectors[word] for word in labels]), list(labels.values()))
    probabilities = model.predict_proba(np.array([vectors[word] for word in words]))
    return [
        f"{word}\ttype={model.classes_[row.argmax()]}"
        for word, row in zip(words, probabilities, strict=True)
        if row.max() >= MIN_PROBABILITY and model.classes_[row.argmax()] != OTHER
    ]


def listed(*names: str) -> list[str]:
    return sorted(set().union(*map(read_lexicon, names)))


def main() -> None:
    scores, vectors = vocabulary()
    written = yaml.safe_load(Path(__file__).with_name("word-class-seeds.yaml").read_text(encoding="utf-8"))
    capitalized, lower_case = ({label: text.split() for label, text in written[part].items()} for part in written)
    words = [word for word in vectors if len(word) >= MIN_LETTERS or (word.isupper() and len(word) > 1)]

    def rarely_lower(names: list[str]) -> list[str]:
        return [name for name in names if len(name) > 4 and name.lower() not in scores]

    languages = ("da", "fi", "hr", "hu", "lv", "nb", "pt", "ru", "sk", "tr")
    places = rarely_lower(
        listed("world/cities.txt", "en/countries.txt", *(f"{code}/countries.txt" for code in languages))
    )
    given = rarely_lower(listed("world/given-names.txt", "ru/given-names.txt"))
    capitalized["PLACE"] += sorted(set(places) - set(given))
    capitalized["GIVEN_NAME"] = sorted(set(given) - set(places))
    capitalized["COMMON_WORD"] = [w for w in words if len(w) > 4 and scores.get(w.lower(), -99) > scores[w] + 1]
    capitalized[OTHER] = [word for word in words if len(word) == MIN_LETTERS and word.istitle()]  # parts of words
    write_lexicon(
        "world/words/capitalized.txt",
        classified([word for word in words if word[0].isupper()], capitalized, vectors),
        about="Frequent capitalized words of a hundred languages, by what they usually are.",
        **SOURCE,
    )
    uncapitalized = [word for word in words if not word[0].isupper()]
    write_lexicon(
        "world/words/lower-case.txt",
        classified(uncapitalized, lower_case | {OTHER: uncapitalized}, vectors),
        about="Frequent words of a hundred languages that stand in or beside names, by their meaning.",
        **SOURCE,
    )


if __name__ == "__main__":
    main()
