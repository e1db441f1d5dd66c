longest takes the leftmost start before the greatest length:
  grammar: |
    phase p
        rule long priority 5: "b" "c" "d" -> LONG
        rule left: "a" "b" -> LEFT
  texts: ["[a b]LEFT c d"]

priority and then order settle equal lengths:
  grammar: |
    phase p
        rule one: "a" | "b" -> ONE
        rule two: "a" | "b" -> TWO
        rule three priority 1: "b" -> THREE
  texts: ["[a]ONE [b]THREE"]

shortest:
  grammar: |
    phase p: shortest
        rule r: "(" []* ")" -> X
  texts: ["[( a )]X b [( c )]X"]

first prefers rank to length:
  grammar: |
    phase p: first
        rule short: "a"+ -> SHORT
        rule long: "a"+ "b" -> LONG
  texts: ["[a a]SHORT b"]

all keeps one span for each bounds and label:
  grammar: |
    phase p: all
        rule some: "a"+ -> X
        rule again: "a" "a" -> X
  texts: ["[[a]X [a]X]X"]

best sums the weights:
  grammar: |
    phase p: best
        rule pair weight 1.5: "a" "b" -> PAIR
        rule tail weight 2: "b" "c" -> TAIL
        rule head: "a" -> HEAD
  texts: ["[a]HEAD [b c]TAIL [a b]PAIR"]

longest settles the ties of best:
  grammar: |
    phase p: best
        rule one: "a" -> ONE
        rule two weight 2: "a" "a" -> TWO
  texts: ["[a a]TWO [a]ONE"]

skip competes and leaves nothing:
  grammar: |
    phase p
        rule title: "Prime" "Minister" -> skip
        rule name: [capitalized] -> X
  texts: ["Prime Minister [Major]X [Minister]X"]

keep yields to matches, a skip included:
  grammar: |
    phase old
        rule r: [capitalized] -> OLD
    phase new
        keep @old
        rule pair: "A" "b" -> NEW
        rule drop: "C" -> skip
  texts: ["[A b]NEW C [D]OLD"]

keep all nests:
  grammar: |
    phase old
        rule r: [capitalized] -> OLD
    phase new
        keep all @old
        rule pair: @old "b" -> NEW
  texts: ["[[A]OLD b]NEW"]

fill proposes only in the gaps:
  grammar: |
    phase old
        rule r: "B" -> OLD
    phase new
        fill @old
        rule r2: [capitalized]+ -> NEW
  texts: ["[A A]NEW [B]OLD [C]NEW"]

widest prefers length to the leftmost start:
  grammar: |
    phase p: widest
        rule left: "a" "b" | "a" -> LEFT
        rule long: "b" "c" "d" -> LONG
  texts: ["[a]LEFT [b c d]LONG"]
