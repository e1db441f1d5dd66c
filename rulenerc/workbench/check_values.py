"""Finds tags that a grammar tests and that do not exist."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import cache

from rulenerc.corpus.attributes import is_attribute
from rulenerc.corpus.columns import ABSENT, EMPTY
from rulenerc.diagnostics import Diagnostic, did_you_mean
from rulenerc.syntax import tree
from rulenerc.syntax.traverse import descendants
from rulenerc.workbench.editor.names import Outline

_UNIVERSAL = {
    "upos": "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X",
    "Animacy": "Anim Hum Inan Nhum",
    "Aspect": "Hab Imp Iter Perf Prog Prosp",
    "Case": "Abe Abl Abs Acc Add Ade All Ben Cau Cmp Cns Com Dat Del Dis Ela Equ Erg Ess Gen Ill Ine Ins Lat Loc Nom "
    "Par Per Sbe Sbl Spl Sub Sup Tem Ter Tra Voc",
    "Definite": "Com Cons Def Ind Spec",
    "Degree": "Abs Aug Cmp Dim Equ Pos Sup",
    "Gender": "Com Fem Masc Neut",
    "Mood": "Adm Cnd Des Imp Ind Int Irr Jus Nec Opt Pot Prp Qot Sub",
    "NumType": "Card Dist Frac Mult Ord Range Sets",
    "Number": "Coll Count Dual Grpa Grpl Inv Pauc Plur Ptan Sing Tri",
    "Person": "0 1 2 3 4",
    "PronType": "Art Dem Emp Exc Ind Int Neg Prs Rcp Rel Tot",
    "Tense": "Fut Imp Past Pqp Pres",
    "VerbForm": "Conv Fin Gdv Ger Inf Part Sup Vnoun",
}
UNIVERSAL_VALUES = {name: values.split() for name, values in _UNIVERSAL.items()}
_MAX_LISTED = 20


def unknown_values(outline: Outline, values_of: Callable[[str], Collection[str]], where: str) -> Iterator[Diagnostic]:
    """Of tags and features only: a list of words is meant to go beyond any one corpus."""
    known_values = cache(
        lambda name: {part for value in values_of(name) for part in (value, *value.split(","))} - {ABSENT, EMPTY}
    )
    of_spans = {id(node.test) for node in descendants(outline.grammar) if isinstance(node, tree.SpanCompare)}
    for node in descendants(outline.grammar):
        if not isinstance(node, tree.Compare) or id(node) in of_spans:
            continue
        if node.attribute not in ("upos", "xpos") and is_attribute(node.attribute):
            continue
        known = known_values(node.attribute)
        for value in _tested(node, outline):
            if known and value not in known:
                listed = f"it has {', '.join(sorted(known))}" if len(known) <= _MAX_LISTED else ""
                starts = [other for other in known if value.casefold().startswith(other.casefold())]
                hint = f"did you mean '{max(starts, key=len)}'?" if starts else did_you_mean(value, known, listed)
                yield Diagnostic(f"{node.attribute} is never '{value}' in {where}", node.at, hint, severity="warning")


def _tested(compare: tree.Compare, outline: Outline) -> list[str]:
    operand: object = compare.operand
    if isinstance(operand, tree.Name) and operand.name in outline.symbols:
        operand = getattr(outline.symbols[operand.name].node, "value", None)
    return [
        value
        for value in (operand.values if isinstance(operand, tree.ValueSet) else (operand,))
        if isinstance(value, str)
    ]
