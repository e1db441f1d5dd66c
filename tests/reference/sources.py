"""Finds the spans of lexicons and memories, in the order in which `label of` prefers them."""


def lexicon_spans(text, language, declared, lines):
    def forms(token):
        return {language.key(text.words[token].form, declared.ignore_case)}

    def lemmas(token):
        return {language.lemma_key(lemma, declared.ignore_case) for lemma in text.lemmas(token)}

    def fits(word, token, last):
        if declared.by == "lemma":
            return word in lemmas(token)
        if declared.by == "form" or not last:
            return word in forms(token)
        inflected = declared.by == "stem" and forms(token) & language.inflections(word)
        return word in forms(token) | lemmas(token) or inflected

    spans = []
    for words, label in _entries(lines):
        keys = [language.key(word, declared.ignore_case) for word in words]
        for tokens in text.stretches(len(keys)):
            if all(fits(key, token, token == tokens[-1]) for key, token in zip(keys, tokens, strict=True)):
                spans.append((tokens.start, tokens.stop, label))
    return spans


def _entries(lines):
    for items in map(str.split, lines):
        if items and items[0] != "#":
            fields = [item for item in items if item.startswith(("type=", "id=", "name="))]
            words = items[: items.index(fields[0])] if fields else items
            types = [field.removeprefix("type=") for field in fields if field.startswith("type=")]
            yield ["#" if word == "\\#" else word for word in words], types[0] if types else None


def memory_spans(text, language, part, names):
    def form(token):
        return language.key(text.words[token].form)

    def spellings(token):
        return {form(token), *language.stems(form(token)), *map(language.lemma_key, text.lemmas(token))}

    spans = set()
    for start, end, label in names:
        kept = _remembered(text, part, range(start, end))
        if not kept:
            continue
        for tokens in text.stretches(len(kept)):
            if (
                tokens.start in text.document_of[start]
                and (tokens.stop <= start or tokens.start >= end)
                and list(map(form, tokens[:-1])) == list(map(form, kept[:-1]))
                and spellings(tokens[-1]) & spellings(kept[-1])
            ):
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
