# Czech. Model-labelled; MIT licence.

# What follows a name that ends in a consonant, or a changed stem: Martin-a, Liberc-i, Plzn-i.
endings: [a, u, e, ě, i, í, em, ovi, ové, ů, ům, ech, "y", ou, o, ho, mu, m]
joiners: ["-", "'"]

# The end of the dictionary form, and what replaces it in the other cases.
declensions:
  a: ["y", ě, e, u, ou, o, i, ovi, é, ám, ách, ami]             # Ostrava; the man's name Svoboda; Karlova
  ha: [ze]                                        # Praha, v Praze
  ga: [ze]
  ka: [ce]
  ra: [ře]
  cha: [še]
  e: [i, í, ích, ím, emi, em, ""]                 # Francie; the plural Pardubice
  ě: [i, í, ěm]
  o: [a, u, ě, e, em, ovi]                        # Brno
  í: [ího, ímu, ím, ích, ími]                     # náměstí, Jiří, národní
  "y": [ů, ům, ech, ám, ách, ami, ""]             # plural names: Karlovy Vary, Čechy
  um: [a, u, em]                                  # muzeum
  ý: [ého, ému, ém, ým, á, é, ou, ých, ými]       # adjectives, whose lemma is the masculine
  á: [é, ou]                                      # Česká, Nováková
  é: [ého, ému, ém, ým, ých, ými]
  ův: [ova, ovu, ově, ovým, ovy, ovou, ovo]       # possessive adjectives: Karlův
  ovy: [ových, ovým, ovými]

# Fleeting vowels and lost endings: Havel, Havl-a; Liberec, Liberc-i; Plzeň, Plzn-i.
stem_changes: {
  el: [l], ec: [c], ek: [k], en: ["n"], er: [r], ev: [v], eň: ["n"], ěk: [k], něk: [ňk], ň: ["n"], ť: [t], ď: [d], r: [ř],
  ůr: [or], ůl: [ol], ům: [om], us: [""], es: [""], os: [""],
}

# Dictionary forms. The first noun is the head; adjectives before it and the rest of a person's name agree with it.
head: first
dictionary_endings: []
agreement: [Case, Number, Gender]
agreeing_words: [ADJ, PROPN]
restored_endings: {
  ovi: "", em: "", ou: a, ovou: ová, ové: ová, ii: ie, sku: sko, cku: cko, skem: sko, ckem: cko, aze: aha, ahy: aha,
  ahu: aha, avě: ava, avy: ava, opě: opa, opy: opa, icích: ice, itě: ita, ice: ice, ského: ský, skému: ský, ským: ský,
}
restored_modifiers: {
  ého: ý, ému: ý, ém: ý, ým: ý, ých: é, skou: ská, nou: ná, ího: í, ímu: í, ním: ní, ově: ova, á: á, ý: ý, é: é, ní: ní,
}
restored_heads:  # the noun after an inflected adjective, by the end of that adjective's dictionary form
  á: {"y": a, ě: a, u: a, ou: a, ce: ka, sti: st, stí: st}
  ova: {"y": a, ě: a, u: a}
  ý: {a: "", u: "", ě: "", e: "", i: "", em: "", ovi: ""}
  é: {ů: "y", ech: "y", ách: "y", ích: e}
restored_stems: {avl: avel, arl: arel, čk: ček}
from_lemma:
  ADJ Plur: {ý: é, ův: ovy}
  ADJ Fem: {ý: á, ův: ova}
  ADJ Neut: {ý: é, ův: ovo}
  NOUN Plur Inan: {t: ty, d: dy}

# Tokens and sentences
ordinals: [digits, roman]
opening_quotes: ["„", "‚", "»", '"']
closing_quotes: ["“", "”", "‘", "«", '"']
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  Mrs, Ms,
  Ing, Mgr, Bc, Dr, MUDr, JUDr, PhDr, RNDr, prof, doc, gen, plk, kpt, sv, p, např, tzv, resp, tj, mj, ul, nám, Mr, St,
]
abbreviations: [
  Jr, Corp, Bros,
  a.s, s.r.o, spol, Ph.D, CSc, ml, st, stol, mil, mld, tis, okr, Sb, n.l, Inc, Ltd, Co]
final_abbreviations: [atd, apod, aj]
number_abbreviations: [č, s, str, r, odst, tel]
sentence_starters: [
  Ten, Ta, To, Tento, Tato, Toto, Já, Ty, "On", Ona, My, Vy, Oni, Jeho, Její, Jejich, A, Ale, I, Pokud, Když, Proto, Potom,
  Pak, Teď, Tak, Už, Ne, Je, Byl, Byla, V, Ve, Na, Po, Při, Pro, Od, Do, Za, Z, S, Podle, Co, Kdo, Jak, Proč,
]
