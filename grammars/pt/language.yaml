# Portuguese. Model-labelled; MIT licence. Names do not inflect for case, but the nouns and adjectives of a list do for number.
endings: [s, es]
declensions: {ão: [ões, ães], al: [ais], el: [éis], m: [ns]}
dictionary_endings: [s, es]  # a plural belongs to the name: Estados Unidos
head: first
agreement: [Number, Gender]
elisions: ["d'"]

# Tokens and sentences
ordinals: []
opening_quotes: ["«", "“", "‘", '"']
closing_quotes: ["»", "”", '"']
clitics: [-se, -me, -te, -lhe, -lhes, -nos, -lo, -la, -los, -las]
hyphen_suffixes: []
leading_abbreviations: [
  Mrs, Ms,
  Sr, Sra, Srta, Srs, Dr, Dra, Prof, Profa, Eng, Arq, Exmo, Exma, Gen, Cel, Pe, Sto, Sta, Av, Mr, p.ex, aprox, vs]
abbreviations: [
  al, ed,
  St, Corp, Ltd, Bros,
  S.A, Cia, Lda, Ltda, Inc, Co, Jr, a.C, d.C, séc, fev, abr, ago, nov]
final_abbreviations: [etc]
number_abbreviations: [
  págs,
  art, "n", pág, p, vol, cap, tel]
sentence_starters: [
  O, A, Os, As, Um, Uma, Este, Esta, Isto, Esse, Essa, Isso, Eu, Ele, Ela, Eles, Nós, Seu, Sua, Se, E, Mas, Quando, Como, Embora,
  Também, Assim, Agora, Hoje, Ontem, Não, Em, "No", Na, Ao, Por, Para, Com, Sem, Desde, Depois, Segundo, É, Há, Foi,
]
