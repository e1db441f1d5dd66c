# Spanish. Model-labelled; MIT licence. Names do not inflect for case, but the nouns and adjectives of a list do for number.
endings: [s, es]
stem_changes: {ón: ["on"], án: [an], és: [es], z: [c]}  # nación, nacion-es
dictionary_endings: [s, es]  # a plural belongs to the name: Naciones Unidas
head: first
agreement: [Number, Gender]

# Tokens and sentences
ordinals: []
opening_quotes: ["«", "“", "‘", '"']
closing_quotes: ["»", "”", '"']
clitics: []
hyphen_suffixes: []
leading_abbreviations: [
  Mrs, Ms,
  Sr, Sra, Srta, Sres, Dr, Dra, Dña, Lic, Ing, Prof, Gral, Excmo, Ilmo, Mons, Sto, Sta, Av, Avda, Mr, p.ej, aprox, vs]
abbreviations: [
  St, Corp, Ltd, Bros,
  S.A, S.L, Cía, Hnos, Ltda, Inc, Co, Jr, EE, UU, EE.UU, Ud, Uds, a.C, d.C, Dpto, feb, sept, oct, nov, dic]
final_abbreviations: [etc]
number_abbreviations: [art, núm, pág, págs, p, vol, cap, tel]
sentence_starters: [
  El, La, Los, Las, Lo, Un, Una, Este, Esta, Estos, Esto, Ese, Eso, Yo, Él, Ella, Ellos, Nosotros, Su, Sus, Se, "Y", Pero, Si,
  Cuando, Como, Aunque, Además, También, Así, Ahora, Hoy, "No", En, A, Al, Por, Para, Con, Sin, Desde, Tras, Según, Qué,
]
