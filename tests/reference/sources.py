"""Finds the spans of lexicons, memories and quoted strings. The first two come in the order that `label of` prefers."""

import re
from functools import partial

LAST_ROLES = {
    "form": {"form", "period"},
    None: {"form", "period", "lemma"},
    "stem": {"form", "period", "lemma", "stem"},
    "last part": {"form", "period", "lemma", "stem", "part"},
    "lemma": {"lemma"},
    "every word": {"form", "period", "lemma", "inflected", "any case", "lemma stem"},
}
EARLIER_ROLES = {"lemma": {"lemma"}, "every word": {"inflected", "any case", "lemma stem"}}


def pieces(text):
    return re.findall(r"[^\W_]+|\S", text)


def last_parts(word, shortest=2):
    return [word, *(word[cut:] for cut in range(2, len(word) - shortest + 1))]


def beginnings(word, most_dropped):
    return [word[:size] for size in range(max(4, len(word) - most_dropped), len(word) + 1)]


def _roles(language, options, form, readings, words):
    """Return all the ways in which one token can be exactly these words of an entry."""
    lemmas = [reading.lemma for reading in readings if reading.lemma != "_"]
    key, stems = partial(language.key, **options), partial(language.dictionary_forms, **options)
    any_case = options | {"ignore_case": True}
    caseless = [language.key(word, **any_case) for word in words]
    caseless_lemmas = [key for lemma in lemmas for key in language.lemma_keys(lemma, **any_case)]
    compounds = [language.lemma_keys(lemma, **any_case)[0] for lemma in lemmas]
    compounds += language.dictionary_forms(form, **any_case)

    def each_fits(tokens):
        return len(tokens) == len(words) and all(
            set(own) & set(stems(word)) for own, word in zip(tokens, words, strict=True)
        )

    tests = {
        "form": pieces(key(form)) == words,
        "period": re.search(r"[^.]\.$", form) and pieces(key(form)[:-1]) == words,
        "stem": words in map(pieces, stems(form)),
        "inflected": each_fits(list(map(stems, pieces(key(form)))))
        or any(each_fits([[piece] for piece in pieces(stem)]) for stem in stems(form)),
        "lemma": any(pieces(key) == words for lemma in lemmas for key in language.lemma_keys(lemma, **options)),
        "any case": caseless in map(pieces, caseless_lemmas),
        "lemma stem": len(words) == 1
        and any(
            pieces(stem) == [stem] and stem in beginnings(caseless[0], 3)
            for reading in readings
            if reading.upos == "ADJ" or "Number=Plur" in reading.feats.split("|")
            for stem in beginnings(language.lemma_keys(reading.lemma, **any_case)[0], 2)
        ),
        "part": any(pieces(part) == caseless for compound in compounds for part in last_parts(compound)),
    }
    return {role for role, holds in tests.items() if holds}


def _spellings(text, language, options, by, words, start, is_first=True):
    """Yield each way to read the words from a token on, as its end and a list of each token with its roles."""
    for end, form, readings in text.written_at(start):
        for size in range(1, len(words) + 1):
            roles = _roles(language, options, form, readings, words[:size])
            roles -= {"lemma stem"} if is_first and len(words) == 1 else set()
            if size == len(words) and roles & LAST_ROLES[by]:
                yield end, [(start, roles & LAST_ROLES[by])]
            elif size < len(words) and roles & EARLIER_ROLES.get(by, {"form"}) and end in text.sentence_of[start]:
                for last, later in _spellings(text, language, options, by, words[size:], end, is_first=False):
                    yield last, [(start, roles), *later]


def string_ends(text, language, string, start):
    options = {"ignore_case": False, "ignore_accents": False}
    return [end for end, _ in _spellings(text, language, options, "form", pieces(language.key(string)), start)]


def lexicon_spans(text, language, declared, lines):
    options, by = {"ignore_case": declared.ignore_case, "ignore_accents": declared.ignore_accents}, declared.by
    ranked = []
    for number, (words, label) in enumerate(_entries(lines)):
        written = " ".join(words)
        for spelled in {written, written if by == "form" else " ".join(map(language.without_marks, words))}:
            keys = pieces(language.key(spelled, **options))
            for start in range(len(text.words)):
                for end, tokens in _spellings(text, language, options, by, keys, start):
                    if by != "every word" or _plausible(text, language, tokens, end, keys[0][0].isupper()):
                        ranked.append((_distance(by, tokens, written), number, (start, end, label)))
    return [span for *_, span in sorted(ranked, key=lambda item: item[:2])]


def _changed(tokens):
    return [(token, roles) for token, roles in tokens if not roles & {"form", "period"}]


def _distance(by, tokens, written):
    roles = tokens[-1][1]
    if by == "last part" and roles == {"part"}:
        return 1000 - len(written.encode())
    inflected = (2 if roles & {"lemma", "any case"} else 4) if by == "every word" and _changed(tokens) else 0
    return inflected + (roles == {"period"})


def _plausible(text, language, tokens, end, is_capitalized):
    """Tell whether tokens that match an entry word by word are inflected as one name."""
    if not (changed := _changed(tokens)):
        return True
    head, roles = changed[-1]
    if end - tokens[0][0] == 1:
        return not (roles == {"any case"} and is_capitalized and text.words[head].form[0].islower())
    if "any case" not in roles or all(reading.upos == "ADJ" for reading in text.words[head].readings):
        nominatives = [
            later for later in range(head + 1, end) if all(own.get("Case") == "Nom" for own in text.features(later))
        ]
        head = nominatives[0] if nominatives else head

    def agree(one, other):
        shared = [name for name in language.agreement if name in one and name in other]
        return all(set(one[name].split(",")) & set(other[name].split(",")) for name in shared)

    return all(
        any(agree(one, other) for one in text.features(token) for other in text.features(head)) for token, _ in changed
    )


def _entries(lines):
    for items in map(str.split, lines):
        if items and items[0] != "#":
            fields = [item for item in items if re.match("[a-z]{2,}=", item)]
            words = items[: items.index(fields[0])] if fields else items
            types = [field.removeprefix("type=") for field in fields if field.startswith("type=")]
            yield ["#" if word == "\\#" else word for word in words], types[0] if types else None


def memory_spans(text, language, declared, names):
    options, by = {"ignore_case": declared.ignore_case, "ignore_accents": declared.ignore_accents}, declared.by
    any_case = options | {"ignore_case": True}

    def form(token):
        return language.key(text.words[token].form, **options)

    def stems(token):
        return set(language.dictionary_forms(text.words[token].form, **options))

    def lemmas(token):
        own = any_case if by == "every word" else options
        return {key for lemma in text.lemmas(token) for key in language.lemma_keys(lemma, **own)}

    def compounds(token):
        whole = [language.lemma_keys(lemma, **any_case)[0] for lemma in text.lemmas(token)]
        whole += language.dictionary_forms(text.words[token].form, **any_case)
        return {word for word in whole if len(word) >= 4 and by == "last part"}

    def roles(token, original):
        known = stems(original) | lemmas(original) | compounds(original)
        tests = {
            "form": form(token) == form(original),
            "inflected": stems(token) & known,
            "any case": lemmas(token) & known,
            "part": any(part in known for word in compounds(token) for part in last_parts(word, 4)),
        }
        return {role for role, holds in tests.items() if holds}

    def mentions(tokens, kept):
        found = [(token, roles(token, original)) for token, original in zip(tokens, kept, strict=True)]
        if by == "every word":
            is_capitalized = text.words[kept[0]].form[0].isupper() and not declared.ignore_case
            return all(own for _, own in found) and _plausible(text, language, found, tokens.stop, is_capitalized)
        return found[-1][1] and all("form" in own for _, own in found[:-1])

    spans = set()
    for start, end, label in names:
        if kept := _remembered(text, declared.part, range(start, end)):
            for tokens in text.stretches(len(kept)):
                is_elsewhere = tokens.start in text.document_of[start] and (tokens.stop <= start or tokens.start >= end)
                if is_elsewhere and mentions(tokens, kept):
                    spans.add((tokens.start, tokens.stop, label))
    return sorted(spans)


def _remembered(text, part, name):
    if part == "names":
        return name
    if part == "acronyms":
        after = text.forms(range(name.stop, text.sentence_of[name.start].stop))
        found = len(after) >= 3 and (after[0], after[2]) == ("(", ")") and sum(map(str.isupper, after[1])) >= 2
        return [name.stop + 1] if found else []
    return [] if len(name) < 2 else name[:1] if part == "first words" else name[-1:]
