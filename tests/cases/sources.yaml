only the last word matches by lemma:
  grammar: |
    lexicon places = {"Euskal Herri"}
    phase p
        rule r: places -> LOC
  texts: ["[Euskal Herrian/lemma=Herri]LOC Euskalgo/lemma=Euskal Herri"]

by form and by lemma:
  grammar: |
    lexicon forms = {"a b"} by form
    lexicon lemmas = {"c d"} by lemma
    phase p
        rule r: forms | lemmas -> X
  texts: ["[a b/lemma=x]X a x/lemma=b [x/lemma=c x/lemma=d]X c/lemma=x d"]

stems take endings, joiners and changes:
  files:
    xx/language.yaml: |
      endings: [ko, ean]
      joiners: ["'"]
      stem_changes: {a: [""]}
  grammar: |
    language xx
    lexicon names = {"Bilbo", "Banku Zentrala", "NATO", "X", "Oba"} by stem
    phase p
        rule r: names -> X
  texts: ["[Bilboko]X Bilbora [Banku Zentralean]X [NATO’ko]X Xko Obean [Obako]X"]

case is ignored by the language's rules:
  files:
    xx/language.yaml: "lower: {I: ı, İ: i}"
  grammar: |
    language xx
    lexicon places = {"İzmir"} ignoring case
    phase p
        rule r: places -> LOC
  texts: ["[izmir]LOC [İZMİR]LOC IZMIR"]

the earliest entry gives the label:
  files:
    names.txt: "# names\nWashington\ttype=PER\nWashington type=LOC\nC#\ttype=MISC\n\\# 1\ttype=MISC\nAna\n"
  grammar: |
    lexicon names = "names.txt"
    phase p
        rule place: "in" < names.LOC -> LOC
        rule any: names -> label of names
  texts: ["[Washington]PER in [Washington]LOC [C#]MISC [# 1]MISC Ana"]

tokens are tested against a source:
  grammar: |
    lexicon b = {"x y z"}
    lexicon a = {"y"}
    phase p
        rule both: [gaz = "a+b"] -> BOTH
        rule start: [starts b] -> START
        rule inside: [in b] -> IN
        rule neither: [gaz = NOTAG] -> NEITHER
  texts: ["[x]START [y]BOTH [z]IN [z]NEITHER"]

a surname is recalled, before or after, but not from itself:
  grammar: |
    phase found
        rule r: "Gov." < [capitalized]+ -> PER
    memory surnames = last words of @found
    phase p
        rule again: surnames -> label of surnames
  texts: ["[Smith]PER || Gov. John Smith || [Smiths/lemma=Smith]PER John || Gov. Lee || Lee"]

an acronym takes its name's label:
  grammar: |
    phase found
        rule r: [capitalized]{2,} -> ORG
    memory short = acronyms of @found
    phase p
        keep @found
        rule again: short -> label of short
  texts: ["[Eusko Alkartasuna]ORG ( [EA]ORG ) || [EA]ORG eta [Ana Lee]ORG ( Eh ) Eh"]
