a bracket holds if one reading passes, and every if all do:
  grammar: |
    phase p
        rule all: every[upos = NOUN] -> ALL
        rule one: [upos = NOUN] -> ONE
  texts: ["[a/VERB +/NOUN]ONE [b/NOUN +/NOUN/Case=Gen]ALL c/VERB +/ADJ"]

with readings first, brackets see the first reading alone:
  grammar: |
    readings first
    phase p
        rule all: every[upos = NOUN] -> ALL
        rule one: [upos = ADJ] -> ONE
  texts: ["[a/NOUN +/VERB]ALL b/VERB +/ADJ [c/ADJ +/VERB]ONE"]

with readings first, so do lexicons, gaz and memories, wherever the line stands:
  grammar: |
    lexicon places = {"Bilbo"}
    phase found
        rule listed: places -> LOC
    memory again = names of @found
    phase p over tokens
        if span in again: B-AGAIN
        if word(1)[gaz = places]: B-LOC
    readings first
  texts: ["[Bilbon/lemma=Bilbo +/lemma=x]LOC Bilboko/lemma=y +/lemma=Bilbo x/lemma=z"]

readings first covers the lets and lexicons of a used file, and not its phases:
  files:
    other.grammar: |
      let noun = [upos = NOUN]
      lexicon places = {"Bilbo"}
      phase theirs
          rule any: noun | places -> ANY
  grammar: |
    readings first
    use "other.grammar"
    phase mine
        keep @theirs
        rule own: noun | places -> FIRST
  texts: ["[a/NOUN +/VERB]FIRST [b/VERB +/NOUN]ANY [c/lemma=Bilbo +/lemma=x]FIRST [d/lemma=x +/lemma=Bilbo]ANY"]

a file that uses one with readings first still sees all readings:
  files:
    model.grammar: |
      readings first
      let noun = [upos = NOUN]
      lexicon places = {"Bilbo"}
      phase theirs
          rule own: noun | places -> FIRST
  grammar: |
    use "model.grammar"
    phase mine
        fill @theirs
        rule any: noun | places -> ANY
  texts: ["[a/NOUN +/VERB]FIRST [b/VERB +/NOUN]ANY [c/lemma=Bilbo +/lemma=x]FIRST [d/lemma=x +/lemma=Bilbo]ANY"]

readings and first are still names:
  grammar: |
    let readings = [capitalized]
    lexicon first = {"de"}
    phase readings: first
        rule readings: readings first -> readings
    phase first over readings
        labels readings, first
        readings += 1
  texts: ["[Ana de]readings"]
