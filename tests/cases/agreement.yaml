agreement holds among the readings that passed, for every token, in one choice of readings:
  grammar: |
    phase p
        rule agree: a:[upos = ADJ]+ n:[upos = NOUN] -> ORG where a.Case = n.Case and a.Number = n.Number
  texts:
    - "a/ADJ/Case=Nom|Number=Sing +/ADJ/Case=Gen|Number=Plur b/NOUN/Case=Nom|Number=Plur"
    - "c/ADJ/Case=Nom|Number=Sing +/NOUN/Case=Gen|Number=Sing d/NOUN/Case=Gen|Number=Sing"
    - "e/ADJ/Case=Ine|Number=Sing [f/ADJ/Case=Gen|Number=Sing g/NOUN/Case=Gen|Number=Sing]ORG"
    - "[h/ADJ i/NOUN]ORG"
    - "[a/ADJ/Case=Ine +/ADJ/Case=Gen b/ADJ/Case=Gen +/ADJ/Case=Nom c/NOUN/Case=Nom +/NOUN/Case=Gen]ORG"
    - "a/ADJ/Case=Nom|Number=Sing +/ADJ/Case=Gen|Number=Plur b/NOUN/Case=Nom|Number=Plur +/NOUN/Case=Gen|Number=Sing"

each token of one capture differs from each of the other:
  grammar: |
    phase p
        rule r: ^ a:[upos = ADJ]+ b:[upos = NOUN]+ $ -> X where a.Case != b.Case
  texts:
    - "[a/ADJ/Case=Gen b/ADJ/Case=Ine c/NOUN/Case=Nom]X"
    - "a/ADJ/Case=Nom b/ADJ/Case=Ine c/NOUN/Case=Nom"
    - "[a/ADJ/Case=Gen +/ADJ/Case=Nom c/NOUN/Case=Gen +/NOUN/Case=Nom]X"
    - "a/ADJ/Case=Gen +/ADJ/Case=Nom c/NOUN/Case=Gen d/NOUN/Case=Nom"

a capture in the context agrees only through readings that passed:
  grammar: |
    phase p
        rule r: d:[upos = DET]+ < n:[upos = NOUN] -> X where d.Case = n.Case
  texts: ["a/DET/Case=Gen +/PRON/Case=Nom b/NOUN/Case=Nom", "a/DET/Case=Gen +/PRON/Case=Nom [b/NOUN/Case=Gen]X"]

a choice of single tokens counts as one bracket:
  grammar: |
    phase p
        rule r: a:([upos = ADJ] | [upos = NUM] | every[upos = DET]) n:[upos = NOUN] -> X where a.Case = n.Case
  texts:
    - "[a/ADJ/Case=Gen +/NUM/Case=Nom b/NOUN/Case=Nom]X"
    - "a/ADJ/Case=Gen +/DET/Case=Nom b/NOUN/Case=Nom"
    - "[a/DET/Case=Gen +/DET/Case=Nom b/NOUN/Case=Nom]X"

the brackets inside a difference count for the tokens that they took:
  grammar: |
    phase p
        rule r: a:([upos = DET] [upos = ADJ] - "no" []) n:[upos = NOUN] -> X where a.Case = n.Case
  texts:
    - "[a/DET/Case=Nom b/ADJ/Case=Nom +/DET/Case=Gen c/NOUN/Case=Nom]X"
    - "a/DET/Case=Nom b/ADJ/Case=Gen +/DET/Case=Nom c/NOUN/Case=Nom"

with readings first, only first readings agree:
  grammar: |
    readings first
    phase p
        rule r: a:[upos = ADJ] n:[upos = NOUN] -> X where a.Case = n.Case
  texts: ["a/ADJ/Case=Gen +/ADJ/Case=Nom b/NOUN/Case=Nom", "[a/ADJ/Case=Nom +/ADJ/Case=Gen b/NOUN/Case=Nom]X"]
