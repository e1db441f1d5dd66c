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

an entry matches however it is tokenized:
  grammar: |
    lexicon names = {"McDonald's", "Coca - Cola", "Washington, D.C.", "New York", "北京大学"}
    phase p
        rule r: names -> X
  texts:
    - "[McDonald 's]X [McDonald’s]X [McDonald ' s]X McDonalds [Coca-Cola]X [Coca‑ Cola]X Coca Cola"
    - "[Washington , D. C .]X NewYork New-York"

a final period hides no name:
  grammar: |
    lexicon names = {"Zeta Corp type=ORG", "Ark type=SHIP", "Ark. type=LOC", "Mr Lee type=PER"}
    phase p
        rule r: names -> label of names
  texts: ["[Zeta Corp.]ORG [Ark.]LOC [Ark .]LOC [Ark]SHIP Ark... Mr. Lee"]

a quoted string is an entry:
  grammar: |
    phase p
        rule city: "in" < "New York" | "U.S." -> LOC
        rule title: "Mr" -> TITLE
        rule other: [capitalized] [capitalized] - ("New York" | "Mr" []) -> X
  texts: ["in [New York]LOC in [U . S.]LOC , New York , [Mr.]TITLE Lee , [Old York]X"]

case and accents are ignored together:
  grammar: |
    lexicon both = {"Gießen", "Πειραιάς"} ignoring case ignoring accents
    lexicon accents = {"Málaga"} ignoring accents
    phase p
        rule r: both | accents -> LOC
  texts: ["[GIESSEN]LOC [ΠΕΙΡΑΙΑΣ]LOC [Malaga]LOC MALAGA"]

every word inflects, and the changed words agree with the head:
  files:
    xx/language.yaml: |
      endings: [n, ssa, ssä, u]
      stem_changes: {nen: [se], nki: [ngi], o: [""]}
      compound_marks: ["#"]
  grammar: |
    language xx
    lexicon bodies = {"Suomen Punainen Risti", "Helsingin Sanomat", "Ministarstvo financija", "Iso-Lahti"} by every word
    phase p
        rule r: bodies -> ORG
  texts:
    - "[Suomen Punaisessa Ristissä]ORG [Isossa-Lahtissa]ORG [Isolla-Lahdella/lemma=iso#lahti]ORG"
    - "[Suomen/Case=Gen Punaisella/ADJ/Case=Ade/lemma=punainen Ristillä/Case=Ade/lemma=risti]ORG"
    - "Suomen/Case=Gen Punaisessa/ADJ/Case=Ine Ristin/Case=Gen"
    - "Suomen/Case=Gen Punaisessa/ADJ/Case=Ine/lemma=punainen Risti/Case=Nom"
    - "Helsingissä/Case=Ine/lemma=Helsinki Sanomat/Case=Nom"
    - "[Ministarstvu/NOUN/Case=Loc/lemma=ministarstvo financija/NOUN/Case=Gen]ORG"

an adjective or a plural may differ from its lemma:
  grammar: |
    lexicon bodies = {"Karlova univerzita", "Helsingin Sanomat", "Karlovac", "Ivanka Horvat"} by every word
    phase p
        rule r: bodies -> ORG
  texts:
    - "[Karlově/ADJ/lemma=Karlův univerzitě/lemma=univerzita]ORG [Helsingin Sanomissa/Number=Plur/lemma=sanoma]ORG"
    - "Helsingin Sanomassa/Number=Sing/lemma=sanoma Karlově/ADJ/lemma=Karlov Ivana/PROPN/lemma=Ivan Horvat"

a name's lemma finds no word in lower case:
  grammar: |
    lexicon towns = {"Lahti"} by every word
    phase p
        rule r: towns -> LOC
  texts: ["[Lahdessa/lemma=lahti]LOC lahdessa/lemma=lahti"]

the closest entry gives the label:
  files:
    xx/language.yaml: "{endings: [a, ssa]}"
  grammar: |
    language xx
    lexicon people = {"Ivan type=MAN", "Ivana type=WOMAN"} by every word
    lexicon heads = {"ala type=FIELD", "sairaala type=ORG"} by last part
    phase p
        rule person: people -> label of people
        rule head: heads -> label of heads
  texts: ["[Ivana]WOMAN [Ivan]MAN [keskussairaalassa]ORG [Sairaala]ORG [metsäala]FIELD kala [x/lemma=yösairaala]ORG"]

an entry may have compound marks or not:
  files:
    xx/language.yaml: "{compound_marks: ['#']}"
  grammar: |
    language xx
    lexicon names = {"Keskuspankki", "kaupungin#talo", "C# kieli"}
    phase p
        rule r: names -> X
  texts: ["[x/lemma=Keskus#pankki]X [x/lemma=kaupungin#talo]X [kaupungintalo]X [C# kieli]X C kieli"]

a memory recalls every word, or a last part:
  files:
    xx/language.yaml: "{endings: [n, ssa, ssä], stem_changes: {nka: [nga]}}"
  grammar: |
    language xx
    phase found
        rule r: "yhdistys" < [capitalized]+ -> ORG
    memory again = names of @found by every word
    memory heads = last words of @found by last part
    phase p
        rule again: again -> ORG
        rule head: heads -> PART
  texts:
    - "yhdistys Vihreän Langan || [Vihreässä Langassa]ORG ja [Vihreä Lanka]ORG ja [villalangassa]PART"
    - "yhdistys Vihreä Lanka || Vihreän/Case=Gen [Langassa/Case=Ine]PART"
