"""A naive tokenizer, which the kernels are held to. It works on strings, with regular expressions over their shape.

A shape has a letter for each character: A upper case, a lower case, x caseless, 0 a digit, ^ a combining mark, H a
script without spaces, ~ a soft hyphen, ! a stop, ) a closing bracket, > a quote that only closes, " any other quote,
and ? anything else. The other marks stand for themselves and their like.
"""

import re
import unicodedata
from itertools import pairwise

from rulenerc.formats.preprocess.tokenizer.characters import APOSTROPHES, HYPHENS, SOFT_CHARACTERS, SPACES

MARKS = {
    "\n": "\n", " ": SPACES, "~": SOFT_CHARACTERS, ",": ",:", ";": ";，、；：،", ".": ".", '"': '"*', "'": APOSTROPHES,
    "_": "_", "-": HYPHENS, "&": "&·", "@": "@", "/": "/", "^": "\u200c\u200d",
}  # fmt: skip
CATEGORIES = dict(zip("Lu Lt Ll Lm Lo Nl Nd Mn Mc Me Pe Pi Pf".split(), 'AAaxxx0^^^)""', strict=True))  # noqa: SIM905
RUN, BLANKS, CHARACTER, LETTER = r"[Aax0^]*", r"[ ~\n]*", r"(?s:.)\^*", r"[Aa]\^*"
CONTINUATION, NUMBER, CAPITAL, STARTER, NOTHING = range(5)


def shape_of(character, language):
    for shape, members in MARKS.items():
        if character in members:
            return shape
    if character in language.listed("sentence_stops"):
        return "!"
    if character in language.listed("closing_quotes"):
        return '"' if character in language.listed("opening_quotes") else ">"
    return "H" if "CJK" in unicodedata.name(character, "") else CATEGORIES.get(unicodedata.category(character), "?")


def paragraph_starts(text, shape, by_lines):
    lines = [re.compile("[ ~]*(.*)").match(shape, line.start()) for line in re.finditer("(?m)^", shape)]
    words = [
        [],
        *(
            [text[line.start(1) + word.start() : line.start(1) + word.end()] for word in re.finditer("[^ ~]+", line[1])]
            for line in lines
        ),
        [],
    ]
    shapes = ["", *(re.sub("[ ~]+", " ", line[1]).strip().replace("^", "") for line in lines), ""]

    def is_numbered(number):
        first = shapes[number].split(" ")[0]
        return " " in shapes[number] and re.fullmatch("0.{0,3}", first) and words[number][0][-1] in ".)"

    for number, line in enumerate(lines[1:], 2):
        earlier, before, own, later = shapes[number - 2 : number + 2]
        if not own:
            continue
        is_item = " " in own and words[number][0] in list("-*+#•◦▪‣●■·")
        is_item = is_item or (is_numbered(number) and (is_numbered(number - 1) or is_numbered(number + 1)))
        needed, width = len(before) + 1 + len(own.split(" ")[0]), min(150, max(len(earlier), len(own)))
        is_heading = width >= 50 and needed <= width * 2 / 3
        is_list = needed < 50 and (earlier or later) and "a" not in earlier[:1] + before[:1] + later[:1]
        is_unwrapped = own[0] != "a" and (max(len(before), len(own)) > 150 or is_heading or is_list)
        if by_lines or not before or is_item or is_unwrapped:
            yield line.start(1)


class Paragraph:
    def __init__(self, text, shape, language):
        self.text, self.shape, self.language = text, shape, language

    def end(self, pattern, at):
        """Returns where the pattern ends if it matches the shape here, and else 0."""
        found = re.compile(pattern).match(self.shape, at)
        return found.end() if found else 0

    def is_letter(self, start, end):
        return bool(re.fullmatch(LETTER, self.shape[start:end]))

    def word(self, start, end):
        word = re.sub(f"[{HYPHENS}]", "-", re.sub(f"[{APOSTROPHES}]", "'", self.text[start:end]))
        return unicodedata.normalize("NFC", word)

    def is_listed(self, key, start, end, also_lowered=True):
        return any(
            self.word(start, end)
            in (entry, entry[0].upper() + entry[1:], entry.upper(), also_lowered and entry.lower())
            for entry in self.language.listed(key)
        )

    def web_address_end(self, at):
        end, depth = at, 0
        for offset in range(at, len(self.text)):
            character, shape = self.text[offset], self.shape[offset]
            depth += (character == "(") - (character == ")")
            is_foreign_mark = not character.isascii() and shape not in "Aax0^"
            if shape in " ~\n" or character in '<>"' or is_foreign_mark or depth < 0 or offset - end > 8:
                break
            if shape in "Aax0^/" or character == ")":
                end = offset + 1
        return end

    def joins(self, start, run, mark, after):
        marks, following, end = self.shape[mark:after].replace("^", ""), self.shape[after], self.end(RUN, after)
        is_number = self.shape[run:mark].rstrip("^").endswith("0") and following == "0"
        if marks[0] in "~_&@":
            return True
        if marks in (".-", ".'"):
            if following == "A":
                return marks == ".-" and self.shape[end : end + 1] == "." and self.is_letter(start, mark)
            is_clitic = self.is_listed("clitics", mark + 1, end)
            return following == "a" and self.is_listed("joiners", mark + 1, after) and not is_clitic
        if marks == ".":
            is_listed = any(
                self.is_listed(f"{sort}abbreviations", start, end) for sort in ("", "leading_", "final_", "number_")
            )
            return (
                is_number or following == "a" or (self.is_letter(run, mark) and self.is_letter(after, end)) or is_listed
            )
        if marks[0] in "'-" and self.is_listed("clitics", mark, end):
            return False
        if marks[0] == "-" and following == "A":
            return not self.is_listed("hyphen_prefixes", start, mark)
        if marks[0] == "-" and following == "a" and self.shape[start] == "A":
            word, suffixes = self.text[after:end].encode(), self.language.listed("hyphen_suffixes")
            return not any(re.fullmatch(suffix.replace("*", "..+").encode(), word) for suffix in suffixes)
        if marks[0] in "'-":
            return marks[0] == "'" or not is_number
        return (marks == "," and is_number) or (following == "a" and self.is_listed("joiners", mark, after))

    def word_end(self, start):
        run, is_address, is_domain = start, False, False
        while True:
            mark = self.end(RUN, run)
            if self.end(r",\^*//", mark) or (is_domain and self.end("/", mark)):
                return self.web_address_end(mark)
            after = self.end(rf"(?>(?:~|-\^*)[ ~]*\n{BLANKS}|~+|\.\^*[-']\^*|[^ \nH]\^*)(?=[Aax0^])", mark)
            if not after:
                return mark
            if self.shape[mark] == "'" and self.is_listed("elisions", start, after):
                return after
            if self.shape[mark] == "'" and mark - 1 > run and self.is_listed("clitics", mark - 1, self.end(RUN, after)):
                return mark - 1
            if self.text[start : mark + 1] in ("www.", "WWW."):
                return self.web_address_end(mark)
            at_sign = self.end("[^@]*@(?=[Aax0^])", mark)
            if at_sign and len(self.text[mark:at_sign].encode()) <= 64:
                between = range(mark, at_sign - 1)
                is_address = is_address or all(self.shape[at] in "Aax0^_" or self.text[at] in "+-." for at in between)
            if not ((is_address and self.text[mark] in "+-.") or self.joins(start, run, mark, after)):
                return mark
            is_long = len(self.text[start:mark].encode()) > 1
            run, is_domain = after, self.shape[mark] == "." and self.shape[after] == "a" and is_long and not is_address

    def marks_end(self, start, touches):
        if touches and (end := self.end(rf"['-]\^*+[Aax0]{RUN}", start)):
            return end if self.is_listed("clitics", start, end) else self.end(CHARACTER, start)
        end = self.end(rf"(?:H\^*)+|(?:!\^*)+|@[Aax0^_]*|{CHARACTER}", start)
        while self.text[start] in "'*-.=_`" and self.text[end : end + 1] == self.text[start]:
            end = self.end(CHARACTER, end)
        return end

    def closed(self, at):
        while True:
            footnote = self.text[at : at + 1] == "[" and self.end(r"\?0{1,7}\)\^*", at)
            if not (end := self.end(rf"(?:[)>\"'_]|{BLANKS}>(?!\^*[Aax0]))\^*", at) or footnote):
                return at
            at = end

    def what_follows(self, stop_end, closed):
        first = self.end(BLANKS, closed)
        if first == len(self.text):
            return NOTHING
        is_spaced = first > closed or not self.text[stop_end - 1].isascii()
        at = self.end(rf"(?:[-)>\"'_&/?]\^*{BLANKS}){{0,8}}", first)
        shape, end = self.shape[at : at + 1], self.end(RUN, at)
        if shape in (".", "!") and at > first and is_spaced:
            return CAPITAL
        if shape in "a,;.!":
            return CONTINUATION
        is_starter = shape == "A" and self.word(at, end) in self.language.listed("sentence_starters")
        if is_starter and not self.end("-", end) and not self.end(rf"{LETTER}\.", at):
            return STARTER
        return CONTINUATION if not is_spaced else NUMBER if shape == "0" else CAPITAL

    def period_sort(self, start, end, starts_sentence):
        shape, ordinals = self.shape[start:end], self.language.listed("ordinals")
        is_roman, is_number = re.fullmatch("[ILVX]+", self.text[start:end]), re.fullmatch("[0.]+", shape)
        sorts = [
            ("initial", re.fullmatch(r"A\^*", shape)),
            ("leading", self.is_listed("leading_abbreviations", start, end, False)),
            ("final", self.is_listed("final_abbreviations", start, end, False)),
            ("abbreviation", self.is_listed("abbreviations", start, end, False)),
            ("initial", self.is_letter(start, end)),
            ("abbreviation", re.search(rf"\.-*{LETTER}\Z", shape)),
            ("leading", starts_sentence and (is_roman or (is_number and len(shape) <= 3))),
            ("initial" if len(shape) <= 3 else "doubtful", is_number and "digits" in ordinals),
            ("initial", (is_roman and "roman" in ordinals) or self.is_listed("leading_abbreviations", start, end)),
            ("doubtful", any(self.is_listed(key, start, end) for key in ("abbreviations", "final_abbreviations"))),
            ("number", self.is_listed("number_abbreviations", start, end)),
        ]
        return next((sort for sort, holds in sorts if holds), None)

    def sentences(self):
        found, end, sentence_end = [], 0, 0
        while (start := self.end(BLANKS, end)) < len(self.text):
            starts_sentence, sort = start >= sentence_end, None
            if starts_sentence:
                found.append([])
                sentence_end = len(self.text)
            if self.shape[start] in "Aax0^":
                end = self.word_end(start)
                sort = self.end(r"\.(?!\.\.)", end) and self.period_sort(start, end, starts_sentence)
            else:
                end = self.marks_end(start, start == end and not starts_sentence)
            if sort or self.shape[start] in ".!":
                stop_end = self.end(CHARACTER, end) if sort else end
                following = self.what_follows(stop_end, closed := self.closed(stop_end))
                keeps = {
                    "initial": following <= (CAPITAL if closed == stop_end else NUMBER),
                    "doubtful": following <= NUMBER,
                    "number": following == NUMBER,
                }
                end = stop_end if keeps.get(sort, True) else end
                needed = {"abbreviation": STARTER, "final": CAPITAL}.get(sort, NOTHING) if sort else NUMBER
                sentence_end = closed if needed <= following < NOTHING else sentence_end
            found[-1].append((start, end))
        return found


def tokenize(text, language, by_lines=False):
    """Returns the sentences, each as a list of its tokens' offsets."""
    shape = "".join(shape_of(character, language) for character in text)
    return [
        [(first + start, first + end) for start, end in sentence]
        for first, last in pairwise([0, *paragraph_starts(text, shape, by_lines), len(text)])
        for sentence in Paragraph(text[first:last], shape[first:last], language).sentences()
    ]
