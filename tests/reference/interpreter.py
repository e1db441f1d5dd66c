"""Runs a grammar's declarations in order."""

from dataclasses import replace
from functools import cache, partial

import yaml

from reference.decisions import decided_matches
from reference.fields import Fields
from reference.macros import expanded
from reference.patterns import Scope
from reference.policies import choose, overlap
from reference.rules import rule_matches
from reference.sources import lexicon_spans, memory_spans
from reference.text import Language
from reference.votes import combined_spans
from rulenerc.syntax import tree
from rulenerc.syntax.parser import parse_grammar


def _recalled(scope, memory, text):
    return memory_spans(text, scope.language, memory, replace(scope, text=text).spans(memory.source))


class Interpreter:
    """`files` maps the names that the grammar mentions to their text."""

    def __init__(self, grammar, text, files):
        self.files = files
        self.scope = Scope(
            text.first_readings() if tree.FirstReadings() in grammar.declarations else text,
            layers={"input": text.entities},
        )
        self.chosen = {}  # for each phase, the names of the rules among its chosen matches
        self.result, self.macros, self.fields = [], {}, Fields()
        for written in grammar.declarations:
            scope = self.scope
            declaration = expanded(written, self.macros, scope.lets)
            match declaration:
                case tree.Language(code):
                    keys = yaml.load(self.files.get(f"{code}/language.yaml", "{}"), yaml.BaseLoader)
                    self.scope = replace(scope, language=Language(**keys))
                case tree.Let(name, parameters=(_, *_)):
                    self.macros[name] = declaration
                case tree.Let(name, value):
                    self._add("lets", name, (value, None))
                case tree.Lexicon(name, paths, entries):
                    lines = [*entries, *(line for path in paths for line in self.files[path].splitlines())]
                    find = partial(lexicon_spans, language=scope.language, declared=declaration, lines=lines)
                    self._add("lexicons", name, cache(find))
                    self.fields.add_lexicon(scope, name, lines, find)
                case tree.Memory(name):
                    self._add("memories", name, cache(partial(_recalled, scope, declaration)))
                case tree.Use(path, None):
                    self._take_in(Interpreter(parse_grammar(self.files[path]), text, self.files))
                case tree.Use(path, alias):
                    self._add("layers", alias, Interpreter(parse_grammar(self.files[path]), text, self.files).result)
                case tree.Phase(name):
                    self.result = sorted(set(self._phase(declaration)))
                    self._add("layers", name, self.result)

    def _take_in(self, used):
        for name, (value, home) in used.scope.lets.items():
            self._add("lets", name, (value, home or used.scope))
        for kind in ("lexicons", "memories", "layers"):
            for name, spans in getattr(used.scope, kind).items():
                self._add(kind, name, spans)
        if self.scope.language == Language():
            self.scope = replace(self.scope, language=used.scope.language)
        self.result = used.result
        self.macros |= used.macros

    def _add(self, kind, name, value):
        self.scope = replace(self.scope, **{kind: getattr(self.scope, kind) | {name: value}})

    def _phase(self, phase):
        def items(kind):
            return [item for item in phase.body if isinstance(item, kind)]

        scope = self.scope
        if items(tree.Combine):
            spans = combined_spans(scope, items(tree.Combine))
            self.fields.add_combination(scope, phase.name, spans, items(tree.Combine))
            return spans
        filled = [span for line in items(tree.Keep) if line.mode == "fill" for span in scope.spans(line.source)]
        proposed = decided_matches(scope, phase) if phase.over else rule_matches(scope, items(tree.Rule))
        chosen = choose(phase.policy, [match for match in proposed if not any(overlap(match, span) for span in filled)])
        self.chosen[phase.name] = {match.rule for match in chosen if match.rule}
        kept, kept_from = [], []
        for line in items(tree.Keep):
            taken = [*chosen, *filled, *kept] if line.mode == "keep" else []
            kept += [span for span in scope.spans(line.source) if not any(overlap(span, other) for other in taken)]
            kept_from += [line.source] * (len(kept) - len(kept_from))
        self.fields.add_phase(scope, phase, chosen, list(zip(kept, kept_from, strict=True)))
        return [*kept, *(span for match in chosen for span in match.spans)]
