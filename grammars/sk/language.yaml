# Slovak. Model-labelled; MIT licence.

# What follows a masculine name that ends in a consonant, or a changed stem: Martin-a, Martin-ovi, Petr-om.
# A possessive adjective counts as a form of the name, Newton-ovho, except where it could be a woman's surname.
endings: [a, u, e, i, om, ovi, ovia, ov, och, mi, ami, "y", ou, ho, mu, m, ova, ovo, ove, ovu, ovho, ovmu, ovom, ovým, ových]
joiners: ["-", "'"]  # SĽUK-u

# The end of the dictionary form, and what replaces it in the other cases.
declensions:
  a: ["y", e, u, ou, i, ovi, om, ám, ách, ami]    # Bratislava, Trnava; the man's name Kiska
  ia: [ie, ii, iu, iou, iám, iách, iami]
  o: [a, u, e, i, om, ovi]                        # Slovensko, Jano
  e: [a, u, i, om, iam, iach, ami]                # more; the plural Košice
  ice: [íc]
  ce: [iec]
  ie: [ia, iu, í, ím]                             # námestie
  "y": [ov, om, och, mi, ám, ách, ami, ""]        # plural names: Piešťany, Tatry
  um: [a, u, e, om]                               # múzeum
  ť: [ti, ťou]                                    # spoločnosť
  ň: [ne, ni, ňou]
  ý: [ého, ému, om, ým, á, ej, ú, ou, é, ých, ými]  # adjectives, whose lemma is the masculine
  á: [ej, ú, ou]                                  # Slovenská, Nováková
  é: [ého, ému, om, ým, ých, ými]
  í: [ieho, iemu, om, ím, ia, ej, iu, ou, ie, ích]
  ky: [keho, kemu, kom, kym, ka, kej, ku, kou, ke, kych]  # after a long syllable: Európsky
  ny: [neho, nemu, nom, nym, na, nej, nu, nou, ne, nych]
  ka: [kej]
  na: [nej]
  va: [vej]
  ke: [keho, kemu, kom, kym, kych]
  ne: [neho, nemu, nom, nym, nych]

# Fleeting vowels and lost endings: Peter, Petr-a; Ružomberok, Ružomberk-u; Sokrates, Sokrat-a.
stem_changes: {er: [r], el: [l], ol: [l], ec: [c], ek: [k], ok: [k], or: [r], eň: ["n", ň], ň: ["n"], us: [""], es: [""], os: [""], ôň: [on]}

# Dictionary forms. The first noun is the head; adjectives before it and the rest of a person's name agree with it.
head: first
dictionary_endings: []
agreement: [Case, Number, Gender]
agreeing_words: [ADJ, PROPN]
restored_endings: {
  ovi: "", om: "", ou: a, ovej: ová, ovú: ová, ovou: ová, ii: ia, iu: ia, sku: sko, cku: cko, skom: sko, ckom: cko,
  ave: ava, avy: ava, avu: ava, ópy: ópa, ópe: ópa, iciach: ice, íc: ice, ského: ský, skému: ský, ským: ský,
}
restored_modifiers: {
  ej: á, ú: á, ého: ý, ému: ý, ým: ý, ých: é, ými: é, skej: ská, ópskej: ópska, álnej: álna, skou: ská, nou: ná,
  skom: ský, keho: ky, neho: ny, á: á, ý: ý, é: é,
}
restored_heads:  # the noun after an inflected adjective, by the end of that adjective's dictionary form
  á: {"y": a, e: a, u: a, ou: a, ie: ia, ii: ia, iu: ia, iou: ia, sti: sť, sťou: sť}
  a: {"y": a, e: a, u: a, ou: a, ie: ia, ii: ia, iu: ia, iou: ia, sti: sť, sťou: sť}
  ý: {a: "", u: "", e: "", i: "", om: "", ovi: ""}
  "y": {a: "", u: "", e: "", i: "", om: "", ovi: ""}
  é: {ov: "y", och: "y", ách: "y", iach: e}
restored_stems: {etr: eter, avl: avol, ndr: nder}
from_lemma:
  ADJ Plur: {ý: é, "y": e, í: ie}
  ADJ Fem: {ý: á, "y": a, í: ia, ov: ova}
  ADJ Neut: {ý: é, "y": e, í: ie, ov: ovo}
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
  Ing, Mgr, Bc, Dr, MUDr, JUDr, PhDr, RNDr, prof, doc, akad, gen, plk, kpt, sv, p, napr, tzv, resp, t.j, tj, ul, nám, Mr, St,
]
abbreviations: [
  Jr, Corp, Bros,
  a.s, s.r.o, spol, PhD, CSc, ml, st, stor, mil, mld, tis, okr, Kr, n.l, Inc, Ltd, Co]
final_abbreviations: [atď, apod]
number_abbreviations: [č, s, str, r, ods, tel]
sentence_starters: [
  Ten, Tá, To, Tento, Táto, Toto, Ja, Ty, "On", Ona, My, Vy, Oni, Jeho, Jej, Ich, A, Ale, Aj, Ak, Keď, Lebo, Preto, Potom,
  Teraz, Tak, Už, Nie, Je, Bol, Bola, V, Vo, Na, Po, Pri, Pre, Od, Do, Za, Z, S, Podľa, Čo, Kto, Ako, Prečo,
]
