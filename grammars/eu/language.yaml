# Basque declension. Each line gives a case after a vowel, after a consonant, with the article, and in the plural.
endings: [
  a, ak, ok,                                                                       # absolutive
  k, ek,                                                                           # ergative
  ri, i, ari, ei, oi,                                                              # dative
  rik, ik,                                                                         # partitive
  ren, en, aren, "on",                                                             # possessive genitive
  rena, ena, arena, renak, enak, arenak, renean, arenean, renera, renetik,
  renarekin, enarekin, renaren, renari, reneko, areneko,
  rekin, ekin, arekin,                                                             # comitative
  rekiko, ekiko, arekiko,
  rentzat, entzat, arentzat, rentzako, entzako, arentzako, rendako, endako, arendako,  # benefactive
  z, ez, az, taz, etaz,                                                            # instrumental
  gatik, agatik, rengatik, engatik, arengatik,                                     # motivative
  tzat, etzat,                                                                     # prolative
  "n", an, ean, etan,                                                              # inessive
  ko, go, eko, ako, etako,                                                         # local genitive
  koa, goa, ekoa, etakoa, koak, goak, ekoak, etakoak, koek, ekoek, koen, ekoen, koei, ekoei,
  koan, ekoan, koaren, ekoaren, koari, ekoari, koarekin, ekoarekin, koekin, ekoekin,
  tik, dik, etik, etatik, tiko, etiko,                                             # ablative
  ra, era, etara, rat, erat, etarat,                                               # allative
  rako, erako, etarako, rakoa, erakoa,                                             # destinative
  raino, eraino, etaraino, rainoko, erainoko,                                      # terminative
  rantz, erantz, etarantz, ranzko, eranzko,                                        # directional
  gan, rengan, engan, arengan,                                                     # the local cases of animates
  gana, rengana, engana, arengana, ganako, renganako, enganako, arenganako,
  gandik, rengandik, engandik, arengandik,
]
joiners: ["-", "'", "."]  # BBK-ko, Egunkaria'ren, Karlos V.aren
stem_changes:
  a: [""]    # Bizkaia, Bizkai-ko
  ak: [""]   # Estatu Batuak, Estatu Batu-etan
  r: [rr]    # Eibar, Eibarr-en
  tz: [z]    # Zarautz, Zarauz-ko
  ts: [s]    # Amorots, Amoros-ko
compound_marks: ["#"]

# Dictionary forms. A name that ends in a common noun keeps its article: Europako Banku Zentrala.
dictionary_endings: [a, ak]
agreeing_words: []  # only the last word of a phrase inflects
letters: {V: [a, e, i, o, u]}
restored_endings: {
  Vren: V, Vrekin: V, Vrentzat: V, Vtik: V, Vraino: V, Vrantz: V, Vrako: V, Vko: V, ean: a, etako: ak, etan: ak,
  etatik: ak, etara: ak, ngo: "n", lgo: l, ndik: "n", rreko: r, rretik: r, rrera: r, leko: l, letik: l, seko: s,
  zeko: z, neko: "n", Vri: Vri, ari: a, iko: iko, aiko: aia, Vrena: Vrena,
}
from_lemma:
  NOUN Plur: {"": ak, a: ak, ak: ak, r: rrak}
  ADJ Plur: {"": ak, a: ak, r: rrak}
  NOUN: {"": a, a: a, r: rra}
  ADJ: {"": a, a: a, r: rra}

# Tokens and sentences. Model-labelled, like the rest of this file.
ordinals: [digits, roman]
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  Ms,
  Dr, Sr, Sra, Mr, Mrs, St, Prof, adib, ik, esk]
abbreviations: [
  Corp, Bros,
  Jn, jn, and, Jr, Inc, Co, Ltd, S.A, S.L, Koop, K.a, K.o, zk, or, tel]
final_abbreviations: [etab, etc, e.a]
sentence_starters: [
  Eta, Baina, Hala, Beraz, Gainera, Ordea, Hau, Hori, Hura, Honek, Horrek, Hauek, Horiek, Haiek, Ni, Gu, Zu, Nik, Guk,
  Bere, Gure, Ez, Bai, Orain, Gaur, Atzo, Bihar, Gero, Ondoren, Bestalde, Horregatik, Horrela, Izan, Oraindik, Zer, Nola,
]
