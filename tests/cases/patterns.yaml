repeats are counted:
  grammar: |
    phase p
        rule r: "a"{2,3} -> X
  texts: ["[a a a]X [a a]X b a"]

a match stays in its sentence:
  grammar: |
    phase p
        rule r: "a"+ -> X
  texts: ["[a a]X || [a]X"]

the order of alternatives does not matter:
  grammar: |
    phase p
        rule r: "a" | "a" "b" -> X
  texts: ["[a b]X [a]X"]

edges:
  grammar: |
    phase p
        rule first: ^ "a" -> FIRST
        rule last: "a" $ -> LAST
  texts: ["[a]FIRST a [a]LAST || [a]FIRST"]

intersection:
  grammar: |
    phase p
        rule r: [capitalized]+ & []* "Bank" []* -> ORG
  texts: ["the [First Bank Group]ORG of New York"]

difference:
  grammar: |
    phase p
        rule r: [capitalized]+ - "The" []* -> X
  texts: ["The [New York]X"]

context is not consumed:
  grammar: |
    phase p
        rule r: "a" < "a" -> X
  texts: ["a [a]X [a]X || a"]

a negated context holds at the edge, and a bracket fails there:
  grammar: |
    phase p
        rule unless: "a" > not "b" -> UNLESS
        rule other: "c" > [form != "b"] -> OTHER
  texts: ["a b [a]UNLESS || [c]OTHER c"]

each run of a capture is a span:
  grammar: |
    phase p
        rule r: "in" (city:[capitalized]+ ","?)+ -> city: LOC
  texts: ["in [New York]LOC , [Bilbo]LOC"]

a token goes to the earliest part that lets the match finish:
  grammar: |
    phase p
        rule r: given:[capitalized]+ family:[capitalized]+ -> given: GIVEN, family: FAMILY
  texts: ["[Ana Maria]GIVEN [Etxeberria]FAMILY"]

a match and its capture nest:
  grammar: |
    phase p
        rule r: city:[] "Udala" -> ORG, city: LOC
  texts: ["[[Bilboko]LOC Udala]ORG"]

a shorter match that agrees beats a longer one that does not:
  grammar: |
    phase p
        rule r: a:[upos = ADJ] [upos = NOUN]* b:[upos = NOUN] -> X where a.Case = b.Case
  texts: ["[a/ADJ/Case=Gen b/NOUN/Case=Gen]X c/NOUN/Case=Ine", "a/ADJ/Case=Gen b/NOUN"]

a label comes from a capture in the context:
  grammar: |
    lexicon known = {"Ana type=PER", "Bilbo type=LOC", "Eta"}
    phase p
        rule r: other:known "and" < [capitalized] -> label of other
  texts: ["Ana and [Miren]PER , Bilbo and [Getxo]LOC , Eta and Abar"]

each run of a capture copies its own label:
  grammar: |
    lexicon known = {"Ana type=PER", "Bilbo type=LOC"}
    phase p
        rule r: name:[capitalized] "and" name:[capitalized] -> name: label of known
  texts: ["[Ana]PER and [Bilbo]LOC", "Eta and Bilbo"]

missing values agree, whatever their attributes:
  grammar: |
    phase p
        rule r: a:[] b:[] -> X where a.upos = b.Case
  texts: ["[a b]X", "a/NOUN b"]
