use brings in names and phases:
  files:
    base.grammar: |
      let name = [capitalized]
      phase names
          rule r: name -> NE
  grammar: |
    use "base.grammar"
    phase p
        rule pair: @names name -> PAIR
  texts: ["[A B]PAIR C"]

use as keeps its names to itself:
  files:
    base.grammar: |
      let name = "a"
      phase p
          rule r: name -> A
  grammar: |
    use "base.grammar" as base
    let name = "b"
    phase p
        keep @base
        rule r: name -> B
  texts: ["[a]A [b]B"]

a later layer fills the gaps:
  grammar: |
    phase hand
        rule a: "a" -> HAND
    phase learned
        rule b: "a" "b" | "c" -> LEARNED
    phase p
        precedence @hand, @learned
  texts: ["[a]HAND b [c]LEARNED"]

bounds need more than half of the votes:
  grammar: |
    phase one
        rule a: "a" | "b" | "c" -> ONE
    phase two
        rule b: "b" | "c" | "d" -> TWO
    phase three
        rule c: "c" | "d" -> TWO
    phase p
        vote @one weight 2, @two, @three
  texts: ["a [b]ONE [c]ONE d"]

types are settled apart from boundaries:
  grammar: |
    phase bounds
        rule a: [capitalized]+ -> NE
    phase kinds
        rule b: "Ana" -> PER
    phase p
        boundaries by precedence @bounds
        types by vote @kinds
  texts: ["[Ana]PER eta [Ana Lee]NE"]

a layer votes for bounds once, and the heaviest label wins:
  grammar: |
    phase both: all
        rule light: "a" -> LIGHT
        rule weighty: "a" -> WEIGHTY
    phase other
        rule b: "b" -> B
    phase p
        boundaries by vote @both (WEIGHTY 3), @other weight 2
  texts: ["[a]WEIGHTY [b]B"]
