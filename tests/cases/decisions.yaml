a verdict ends the decision:
  grammar: |
    phase names
        rule r: [capitalized]+ -> NE
    phase types over names
        LOC += 5
        if span.size > 2: reject
        elif before(1)[form = "Mr"] or word(last)[suffix3 = "son"]: PER
        elif span follows ("by"): same
  texts: ["A B C , [Ann Jonson]PER by [Acme]NE in [Rome]LOC"]

ties go to the earliest listed, and no weight rejects:
  grammar: |
    phase names
        rule r: [capitalized] -> NE
    phase types over names
        labels ORG, PER
        if word(1)[form = "A"]: PER += 1, ORG += 1
  texts: ["[A]ORG B"]

a loop starts after the last genitive:
  grammar: |
    phase names
        rule r: [capitalized]+ -> NE
    phase types over names
        for word in span after last [Case = Gen]:
            if word[upos = PROPN]: PER += 2
            else: ORG += 1
  texts: ["[A/PROPN/Case=Gen B/NOUN]ORG , [A/PROPN B/NOUN/Case=Gen]PER"]

rows for none, outside and else:
  grammar: |
    phase names
        rule r: [capitalized] -> NE
    phase types over names
        score by before(1).Case:
            Gen: GEN +1
            none: BARE +1
            outside: FIRST +1
            else: OTHER +1
  texts: ["[A]FIRST [B/Case=Gen]BARE [C/Case=Ine]GEN [D]OTHER"]

best weighs candidates against reject:
  grammar: |
    phase candidates: all
        rule r: [capitalized]+ -> NE
    phase types over candidates: best
        score by span.size:
            "1": X +3, reject +2
            "2": X +2.5
            else: reject +1
  texts: ["[A B]X [C]X"]

tags see earlier tags, and a stray I- opens an entity:
  grammar: |
    phase p over tokens
        if word(1)[form = "A"]: B-PER
        elif word(1)[capitalized] and previous(1) in {B-PER, I-PER}: I-PER
        elif word(1)[capitalized]: I-LOC
        else: O
  texts: ["[A B]PER [A]PER c [D E]LOC || [A]PER || [B]LOC"]

transitions outweigh a token's own best tag:
  grammar: |
    phase p over tokens: best
        labels O, B-PER, I-PER
        if word(1)[capitalized]: B-PER += 3, I-PER += 2
        else: O += 1
        transitions:
            outside: B-PER -4, I-PER -4
            B-PER: I-PER +2.5
            O: I-PER -9
  texts: ["a [B c]PER d || [A B]PER || A"]

a verdict outranks any set of scored spans:
  grammar: |
    lexicon firms = {"Tom Harlan"}
    phase candidates: all
        rule name: [capitalized]+ -> NAME
    phase learned over @candidates: best
        if span in firms: ORG
        if span.size = 1: PER += 1e300
  texts: ["from [Tom Harlan]ORG [Ana]PER and [Tom]PER [Smith]PER"]

a verdict with a weight competes as a score, even if that is 1:
  grammar: |
    phase candidates: all
        rule name: [capitalized]+ -> NAME
    phase learned over @candidates: best
        if span.size = 2: ORG weight 1
        PER += 0.6
  texts: ["from [Tom]PER [Harlan]PER"]

scores do not choose between verdicts:
  grammar: |
    lexicon firms = {"Tom Harlan", "Tom", "Ana Beko", "Ana", "Beko"}
    phase candidates: all
        rule name: [capitalized]+ -> NAME
    phase learned over @candidates: best
        if span in firms: ORG
        PER += 5
  texts: ["[Tom Harlan]ORG and [Ana]ORG [Beko]ORG"]

a verdict ranks first wherever a policy asks for rank:
  grammar: |
    phase candidates: all
        rule name: [capitalized]+ -> NAME
        rule town: "Bilbo" -> TOWN
    phase learned over @candidates: first
        if span.label = TOWN: LOC
        PER += 5
  texts: ["[Bilbo]LOC [Ana]PER and [Ana Bilbo]PER"]

a verdict fixes its tag against any weights and transitions:
  grammar: |
    phase p over tokens: best
        if word(1)[form = "Bilbo"]: B-LOC
        O += 1000
        transitions:
            O: B-LOC -500
  texts: ["in [Bilbo]LOC now"]

under first, length settles equal ranks before the label does:
  grammar: |
    phase candidates: all
        rule name: [capitalized]+ -> NAME
    phase typed over @candidates: first
        if span.size = 1: LOC
        PER
  texts: ["[Ana Bilbo]PER"]
