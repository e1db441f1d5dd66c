# Latvian. Model-labelled; MIT licence.

# Every dictionary form has an ending of its own, so `declensions` does most of the work. These endings follow the
# changed stems below.
endings: [a, am, u, ā, i, iem, us, os, im, ī, as, ai, ām, ās, es, ei, ē, ēm, ēs]

# The end of the dictionary form, and what replaces it: genitive, dative, accusative, locative, and then the plural.
declensions:
  s: [a, am, u, ā, i, iem, us, os]           # Ventspils novads
  š: [a, am, u, ā, i, iem, us, os]           # Bērziņš
  is: [a, im, i, ī]                          # Valdis
  us: [um, u, ū]                             # Mikus
  a: [as, ai, am, u, ā, ām, ās]              # Rīga
  e: [es, ei, em, i, ē, ēm, ēs]              # Jelgavas dome
  ls: [lij, li, lī]                          # Daugavpils
  ts: [tij, tī]                              # valsts
  i: [u, iem, us, os]                        # plural names: Talsi
  as: [u, ām, ās]
  es: [u, ēm, ēs]
  tis: [tu, tīm, tīs]                        # Amerikas Savienotās Valstis
  sis: [su, sīm, sīs]                        # Cēsis
  ais: [ā, ajam, o, ajā, ie, ajiem, os, ajos]  # definite adjectives: Lielais
  ā: [ās, ajai, o, ajā]
  ie: [o, ajiem, os, ajos]
  ās: [o, ajām, ajās]

# The last consonant is palatalized in the genitive and the plural: Jānis, Jāņ-a; Raitis, Raiš-a.
stem_changes: {
  nis: [ņ], lis: [ļ], tis: [š], sis: [š], dis: [ž], zis: [ž], cis: [č], dzis: [dž], bis: [bj], mis: [mj], pis: [pj],
  vis: [vj], snis: [šņ], znis: [žņ], lnis: [ļņ], llis: [ļļ], nnis: [ņņ], ens: [eņ], nes: [ņ], les: [ļ], tes: [š], des: [ž],
}

# Dictionary forms. Adjectives and given names agree with the last word; a genitive stays: Latvijas Bankā.
dictionary_endings: []
agreeing_words: [ADJ, VERB, PROPN]
restored_endings: {
  ijas: ija, ijai: ija, iju: ija, ijā: ija, ības: ība, ībai: ība, ību: ība, ībā: ība, ai: a, ei: e, ē: e, ā: a,
  iņam: iņš, am: s, im: is, iem: i, ām: as, pilī: pils, gas: ga, pas: pa, vas: va, mas: ma, tātes: tāte, mes: me,
  novadā: novads, pagastā: pagasts, centrā: centrs, valstīs: valstis, valstīm: valstis,
}
restored_modifiers: {ajam: ais, ajai: ā, ajā: ā, ajām: ās, ajās: ās, ajiem: ie, ajos: ie, iskās: iskā, ālās: ālā, im: is, am: s}
from_lemma:
  Def Fem Plur: {s: ās, š: ās, a: ās, ā: ās, ais: ās}
  Def Fem: {s: ā, š: ā, a: ā, ais: ā}
  Def Masc Plur: {s: ie, š: ie, ais: ie}
  Def Masc: {s: ais, š: ais, ais: ais}
  Fem Plur: {a: as, e: es, ts: tis}
  Masc Plur: {s: i, š: i, is: i}

# Tokens and sentences
ordinals: [digits, roman]
opening_quotes: ["„", "“", "«", '"']
closing_quotes: ["”", "“", "»", '"']
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  Mrs, Ms,
  piem, t.i, t.s, t.sk, sk, skat, prof, doc, Dr, Sv, St, Dz, Dž, god, Mr]
abbreviations: [
  Kr,
  Jr, Corp, Bros,
  g, gs, lpp, milj, tūkst, pag, nov, raj, p.m.ē, Inc, Ltd, Co]
final_abbreviations: [u.c, utt, u.tml]
number_abbreviations: [Nr, plkst, tālr]
sentence_starters: [
  Tas, Tā, Tie, Tās, To, Šis, Šī, Šie, Šo, Šajā, Viņš, Viņa, Viņi, Es, Tu, Mēs, Jūs, Un, Bet, Taču, Tomēr, Ja, Kad, Jo, Lai,
  Vai, Arī, Tad, Tagad, Tāpēc, Tāpat, Savukārt, Pēc, Par, Ar, "No", Uz, Kā, Kas, Nav, Ir,
]
