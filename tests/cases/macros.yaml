a macro takes captures and other macros:
  grammar: |
    let quoted(X) = "«" X "»" | "„" X "“"
    let pair(X, Y) = quoted(X) "and" quoted(Y)
    phase p
        rule r: pair(a:[capitalized]+, b:[]) -> a: A, b: B
  texts: ["« [Le Monde]A » and „ [x]B “", "« le » and « x »"]

a repeat or a capture takes the whole call:
  grammar: |
    let listed(X) = X ","
    phase p
        rule r: c:listed("a")+ "b" -> c: A
  texts: ["[a , a ,]A b"]

a parameter hides a name, but not in the argument:
  grammar: |
    let X = "x"
    let twice(X) = X X
    phase p
        rule r: twice(X "y") -> A
  texts: ["[x y x y]A x x"]

an argument names a set or a source:
  grammar: |
    lexicon towns = {"New York"}
    let articles = {the, a}
    let with(SET, SOURCE) = [lower in SET] [in SOURCE]+
    phase p
        rule r: with(articles, towns) -> A
  texts: ["[The New York]A in New York"]

a set includes a set, unless its name is quoted:
  grammar: |
    let pets = {cat, dog}
    let animals = {pets, cow}
    phase p
        rule r: [form in {animals, "pets"}] -> A
  texts: ["[cat]A [cow]A [pets]A animals"]

a macro and a set come from another file:
  files:
    base.grammar: |
      let pets = {cat}
      let twice(X) = X X
  grammar: |
    use "base.grammar"
    let animal = [form in {pets, cow, later}]
    let later = {dog}
    phase p
        rule r: twice(animal) -> A
  texts: ["[cat cow]A dog dog [later cat]A"]

the new words are not reserved:
  grammar: |
    let parent = [form = a]
    let misc = [parent]
    phase p
        rule r: parent misc -> A
  texts: ["[a a]A"]
