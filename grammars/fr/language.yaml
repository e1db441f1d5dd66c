# French. Model-labelled; MIT licence. Names do not inflect for case, but the nouns and adjectives of a list do for number.
endings: [s, x]
declensions: {al: [aux]}
dictionary_endings: [s, x]  # a plural belongs to the name: Nations unies
head: first
agreement: [Number, Gender]
elisions: ["l'", "d'", "qu'", "j'", "m'", "n'", "s'", "t'", "c'", "jusqu'", "lorsqu'", "puisqu'", "quoiqu'"]  # l'Irlande

# Tokens and sentences
ordinals: []
opening_quotes: ["«", "“", "‹", '"']
closing_quotes: ["»", "”", "›", '"']
clitics: [-t-il, -t-elle, -t-on, -il, -elle, -ils, -elles, "-on", -je, -tu, -nous, -vous]
leading_abbreviations: [
  Ms,
  M, MM, Mme, Mlle, Me, Mgr, Dr, Pr, St, Ste, Mr, Mrs, cf, p.ex, c.-à-d, av, bd, env]
abbreviations: [
  Corp, Bros,
  Cie, Inc, Ltd, Co, Jr, apr, J.-C, janv, févr, avr, juil, oct, nov, déc, éd, hab]
final_abbreviations: [etc]
number_abbreviations: [art, p, pp, vol, chap, fig, tél]
sentence_starters: [
  Le, La, Les, Un, Une, Des, Ce, Cet, Cette, Ces, Cela, Je, Tu, Il, Elle, "On", Nous, Vous, Ils, Elles, Son, Sa, Ses, Et, Mais,
  Ou, Car, Si, Quand, Comme, Puis, Alors, Ainsi, Cependant, Dans, En, À, Au, Pour, Par, Sur, Avec, Après, Depuis, Selon, Qui,
]
