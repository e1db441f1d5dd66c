"""The formats that a template can apply to a value, as in `{day:02}` and `{amount:number}`.

A format is one of a few fixed functions from text to text. Nothing in a template is ever run as code. An empty result
means that there is no value.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal, DecimalException, localcontext
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING
from unicodedata import normalize

from rulenerc.corpus.language import Language

if TYPE_CHECKING:
    import regex

MAX_DIGITS = 100  # of a number, and so of padding and of decimal places
NUMBER_FORMATS = {"number": ".", "comma-number": ","}  # with their decimal marks
FORMAT_NAMES = "02, .2f, e6, lower, upper, number, comma-number and /regex/"
_ARITHMETIC = Context(prec=2 * MAX_DIGITS, Emax=MAX_DIGITS, rounding=ROUND_HALF_UP)
_PLAIN_NUMBER = re.compile(rf"[-+]?\d{{1,{MAX_DIGITS - 1}}}(\.\d+)?")
_FRACTION_PLACES = 6
_MIN_MULTIPLIER = 100


def formatter(name: str, language: Language, regex_seconds: float | None = None) -> Callable[[str], str]:
    """Return the function for a format, or raise ValueError with the reason. A regex may raise TimeoutError."""
    if name.startswith("/"):
        import regex

        return partial(_extracted, regex.compile(name[1:-1]), regex_seconds)
    if name in NUMBER_FORMATS:
        return partial(_number, NUMBER_FORMATS[name])
    if name in ("lower", "upper"):
        return language.lowered if name == "lower" else partial(_upper, language)
    if not (found := re.fullmatch(r"0([0-9]+)d?|\.([0-9]+)f|e([0-9]+)", name)):
        raise ValueError(f"no format is named '{name}'")
    if len(digits := found[1] or found[2] or found[3]) > len(str(MAX_DIGITS)) or int(digits) > MAX_DIGITS:
        raise ValueError(f"a format may ask for at most {MAX_DIGITS} digits")
    return partial(_padded if found[1] else _rounded if found[2] else _scaled, int(digits))


def _extracted(pattern: regex.Pattern[str], seconds: float | None, text: str) -> str:
    found = pattern.search(text, timeout=seconds)
    return (found[1 if pattern.groups else 0] or "") if found else ""


def _upper(language: Language, text: str) -> str:
    for upper, lower in language.lower_letters:
        text = text.replace(lower, upper)
    return text.upper()


def _padded(width: int, text: str) -> str:
    return text.zfill(width)


def _rounded(places: int, text: str) -> str:
    if not _PLAIN_NUMBER.fullmatch(text):
        return ""
    return f"{Decimal(text).quantize(Decimal(10) ** -places, context=_ARITHMETIC):f}"


def _scaled(exponent: int, text: str) -> str:
    if not _PLAIN_NUMBER.fullmatch(text) or Decimal(text).adjusted() + exponent >= MAX_DIGITS:
        return ""
    return f"{Decimal(text).scaleb(exponent, _ARITHMETIC).normalize(_ARITHMETIC):f}"


def _number(decimal_mark: str, text: str) -> str:
    """Return the number that the text's figures spell, in plain digits. Words without a figure are passed over.

    Figures add up, as in "5 1/2" and "20 3". A power of ten from 100 up multiplies the smaller ones before it, so
    "2 100 and 50 1000" is 250000.
    """
    terms: list[Decimal] = []
    try:
        with localcontext(_ARITHMETIC):
            for value in _figures(text, decimal_mark):
                factors: list[Decimal] = []
                is_multiplier = value >= _MIN_MULTIPLIER and value.normalize().as_tuple().digits == (1,)
                # The nearest one is always a factor, as in "2,500 1000", unless it was itself multiplied by more.
                while is_multiplier and terms and (terms[-1] < value or (not factors and type(terms[-1]) is Decimal)):
                    factors.append(terms.pop())
                terms.append(_Scaled(sum(factors) * value) if factors else value)
            total = f"{sum(terms, Decimal()).normalize():f}" if terms else ""
    except (DecimalException, ZeroDivisionError, ValueError):
        return ""
    return f"-{total}" if total.strip("0") and re.match(r"\s*[-−]\s*[\d.,]", text) else total


class _Scaled(Decimal):
    """A term that has been multiplied."""


def _figures(text: str, decimal_mark: str) -> list[Decimal]:
    """List the numbers and fractions in a text, whose digits may be grouped in threes, as in 1,234 or 1 234."""
    # A vulgar fraction becomes a separate figure, such as 1/2, and a space that cannot break a line groups digits.
    text = re.sub(r"(?<=\d)[\u00a0\u202f\u2009'’](?=\d{3}(?!\d))", "", re.sub("([¼-¾⅐-⅞])", r" \1", text))
    text = re.sub("[¼-¾⅐-⅞]", lambda found: normalize("NFKC", found[0]), text)
    mark, grouping = re.escape(decimal_mark), "," if decimal_mark == "." else r"\."
    figure = rf"(\d+)[/⁄](\d+)|\d+(?:(?:{grouping}\d\d)*{grouping}\d{{3}}(?!\d))*(?:{mark}\d+)?|(?<!\w){mark}\d+"
    values = []
    for found in re.finditer(figure, text):
        if re.match(r"[.,]\d", text[found.end() : found.end() + 2]):
            raise ValueError("the number is written in another way")
        if found[1]:
            part = round(Fraction(int(found[1]), int(found[2])), _FRACTION_PLACES)
            values.append(Decimal(part.numerator) / part.denominator)
        else:
            values.append(+Decimal(re.sub(grouping, "", found[0]).replace(",", ".")))
    return values
