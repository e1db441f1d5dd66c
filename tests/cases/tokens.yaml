a value is compared whole and with its case:
  grammar: |
    phase p
        rule r: [upos = NOUN] -> X
  texts: ["[a/NOUN]X b/noun c/NOUNS d"]

none is an absent feature or column:
  grammar: |
    phase p
        rule bare: [Case = none and upos = none] -> BARE
        rule other: [Case != Gen] -> OTHER
  texts: ["[a]BARE [b/NOUN]OTHER c/Case=Gen [d/Case=Ine]OTHER"]

a quoted keyword is a word:
  grammar: |
    phase p
        rule r: [lemma = "none"] -> X
  texts: ["[none]X a/lemma=_"]

has finds one member:
  grammar: |
    phase p
        rule r: [Mood has Pot] -> X
  texts: ["[a/Mood=Cnd,Pot]X [b/Mood=Pot]X c/Mood=Potent d"]

a layered feature is its own:
  grammar: |
    phase p
        rule r: [Number[psor] = Sing] -> X
  texts: ["[háza/NOUN/Number=Plur|Number[psor]=Sing]X ház/NOUN/Number=Sing"]

a regex matches the whole value:
  grammar: |
    phase p
        rule code: [form ~ /\p{Lu}+\d/] -> CODE
        rule yes: [form ~ /bai|ez/i] -> ANSWER
  texts: ["[ÉA1]CODE A12 xA1 [BAI]ANSWER baina"]

only numbers are ordered:
  grammar: |
    phase p
        rule year: [form >= 1900 and length <= 4] -> YEAR
  texts: ["[1999]YEAR 1899 19999 urte nan inf"]

attributes of a word:
  grammar: |
    phase p
        rule shaped: [shape = "Xx" and suffix2 = "pk" and prefix9 = "ppk"] -> A
        rule loud: [allcaps and not lemma_capitalized] -> B
  texts: ["[PPk]A PPK [EH-2/lemma=eh]B 22"]

attributes of a sentence:
  grammar: |
    phase p
        rule loud: [headline]+ -> HEADLINE
        rule opener: [initial and capitalized] -> FIRST
  texts: ["« [Gaur]FIRST Ana || [AZKEN 2 ORDUAK]HEADLINE || 12 34"]

a word that the document also has in lower case:
  grammar: |
    phase p
        rule r: [capitalized and not seen_lower] -> X
  texts: ["Etxea/lemma=Etxe [Ana]X || etxean/lemma=etxe", "[Etxea/lemma=Etxe]X"]

straight quotes alternate within a sentence:
  grammar: |
    phase p
        rule r: [quote = open] < [quote = none]+ > [quote = close] -> TITLE
  texts: ['" [a b]TITLE " c " [d]TITLE " " || " [e]TITLE " « [f]TITLE »']

a list may end in a comma:
  grammar: |
    lexicon words = {
        "a",
    }
    phase p
        rule r: words [upos in {NOUN,}] -> X
  texts: ["[a b/NOUN]X"]

a let hides an attribute of its name:
  grammar: |
    let initial = [form ~ /\p{Lu}\./]
    phase p
        rule letter: [initial and capitalized] -> LETTER
  texts: ["Mr [J.]LETTER Smith"]
