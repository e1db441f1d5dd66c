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
