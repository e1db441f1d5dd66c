"""Gives spans their fields. It knows captures that hold one source or none, and the formats `0N` and `upper`."""

import re

from reference.policies import overlap
from rulenerc.syntax import tree


class Fields:
    """The fields of each source's spans, by the source's name. Each is worked out only when it is asked for."""

    def __init__(self):
        self._sources = {}

    def of(self, name, span):
        find = self._sources.get(f"@{name.name}" if name.layer or f"@{name.name}" in self._sources else name.name)
        return find(span) if find else {}

    def _near(self, scope, source, span):
        """Return the fields of the source's span with these bounds, and if possible with this label."""
        found = sorted(other for other in scope.spans(source) if other[:2] == span[:2])
        return self.of(source, span if span in found else found[0]) if found else {}

    def add_lexicon(self, scope, name, lines, find):
        def fields(span):
            line = next(line for line in lines if span in find(scope.text, lines=[line]))
            cells = (cell.split("=") for cell in line.split("\t")[1:])
            return {key: value for key, value in cells if key != "type"}

        self._sources[name] = fields

    def add_phase(self, scope, phase, chosen, kept):
        def fields(span):
            if phase.over:
                source = (
                    phase.over
                    if phase.over.name in scope.lexicons
                    else tree.Name(phase.over.name, phase.over.label, True)
                )
                return {} if phase.over.name == "tokens" else self._near(scope, source, span)
            for match in sorted(chosen, key=lambda match: match.rank):
                for own, outcome in zip(match.spans, match.outcomes, strict=True):
                    if own == span:
                        return self._given(scope, span, outcome, *match.captured)
            return self.of(next(source for own, source in kept if own == span), span)

        self._sources[f"@{phase.name}"] = fields

    def add_combination(self, scope, name, spans, lines):
        def fields(span):
            found, taken, others = {}, [], list(lines)
            for voter in others.pop(0).voters if lines[0].method == "precedence" else ():
                own = [new for new in scope.spans(voter.source) if not any(overlap(new, old) for old in taken)]
                taken += own
                if span[:2] in [new[:2] for new in own]:
                    found = self._near(scope, voter.source, span)
            for line in others:
                if line is lines[0] or (line.method, line.voters) != (lines[0].method, lines[0].voters):
                    for voter in line.voters:
                        found = self.of(voter.source, span) | found if span in scope.spans(voter.source) else found
            return found

        self._sources[f"@{name}"] = fields

    def _given(self, scope, span, outcome, tokens, parts):
        if outcome.fields is None:
            part = parts[outcome.capture]
            return self._near(scope, part, span) if isinstance(part, tree.Name) else {}

        def value(capture, name, formats=""):
            inside = [token for token in tokens.get(capture, []) if span[0] <= token < span[1]]
            text = self._value(scope, inside or tokens.get(capture, []), parts.get(capture), name)
            for step in formats.split(":")[1:] if text else ():
                text = text.upper() if step == "upper" else text.zfill(int(step))
            return text

        fields = {}
        for field in outcome.fields:
            if isinstance(field.value, tree.Reference):
                pieces = [value(field.value.capture, field.value.name)]
            else:
                found = re.findall(r"([^{]+)|\{(\w+)(?:\.(\w+))?([^}]*)\}", field.value.text)
                pieces = [text or value(capture, name or None, formats) for text, capture, name, formats in found]
            fields[field.name] = "".join(pieces) if all(pieces) else ""
        return {name: text for name, text in fields.items() if text}

    def _value(self, scope, tokens, part, name):
        if not tokens:
            return ""
        if name is None:
            words = [scope.text.words[token] for token in tokens]
            return "".join(word.form + " " * word.space_after for word in words[:-1]) + words[-1].form
        if name[0].islower() and name not in ("lemma", "upos"):
            spans = sorted(span for span in scope.spans(part) if span[:2] == (tokens[0], tokens[-1] + 1))
            return next(filter(None, (self.of(part, span).get(name) for span in spans)), "")
        return scope.value(name, tokens[-1], scope.text.words[tokens[-1]].readings[0]) or ""
