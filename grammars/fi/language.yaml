# Finnish. Model-labelled; MIT licence.
letters:
  V: [a, e, i, o, u, y, ä, ö]
  C: [b, c, d, f, g, h, k, l, m, "n", p, r, s, t, v, x, z]

# Each line gives a case in the singular and then in the plural. A foreign name adds -i- first: Bush-i-lle.
endings: [
  t, it,                                                        # nominative plural
  "n", in, en, ien, jen, iden, itten, ten,                      # genitive
  a, ä, ta, tä, tta, ttä, ia, iä, ja, jä, ita, itä,             # partitive
  ssa, ssä, issa, issä,                                         # inessive
  sta, stä, ista, istä,                                         # elative
  an, "on", un, yn, än, ön, han, hen, hin, hon, hun, hyn, hän, hön, seen, iin, ihin, isiin,  # illative
  lla, llä, illa, illä,                                         # adessive
  lta, ltä, ilta, iltä,                                         # ablative
  lle, ille,                                                    # allative
  na, nä, ina, inä,                                             # essive
  ksi, iksi,                                                    # translative
]
stacked_endings: [
  ni, si, mme, nne, nsa, nsä,                                   # possessive suffixes: Oulu-ssa-mme
  kin, kaan, kään, ko, kö, han, hän, pa, pä,                    # clitics: Oulu-ssa-kin
]
joiners: [":", "'"]                                             # EU:n, Bordeaux'ssa
compound_marks: ["#"]

stem_changes:
  # Consonant gradation: Mikko, Miko-n; Turku, Turu-ssa; Helsinki, Helsingi-n; Lahti, Lahde-n.
  kkV: [kV]
  ppV: [pV]
  ttV: [tV]
  nkV: [ngV]
  mpV: [mmV]
  ntV: [nnV]
  ltV: [llV]
  rtV: [rrV]
  htV: [hdV]
  lkV: [lV]
  rkV: [rV]
  lpV: [lvV]
  rpV: [rvV]
  tV: [dV]
  pV: [vV]
  ika: [ja]
  uku: [uvu]
  # Old words in -i have a stem in -e: Suomi, Suome-n; Riihimäki, Riihimäe-llä; uusi, uude-n.
  i: [e, ""]
  ki: [e]
  hti: [hde]
  mpi: [mme]
  si: [de, te, t]
  nsi: [nne]
  rsi: [rre]
  pi: [ve]
  lki: [lje]
  rki: [rje]
  nki: [nge]
  # Stems that end in a consonant: Virtanen, Virtase-n; keskus, keskukse-n; Tampere, Tamperee-lla.
  ton: [ttoma]
  tön: [ttömä]
  nen: [se, s]
  s: [kse, ks]
  us: [ude, ute]
  ys: [yde, yte]
  as: [aa]
  äs: [ää]
  is: [ii]
  es: [ee]
  mies: [miehe, mieh]
  kas: [kkaa]
  käs: [kkää]
  pas: [ppaa]
  tas: [ttaa]
  ngas: [nkaa]
  ngäs: [nkää]
  das: [taa]
  mmas: [mpaa]
  nnas: [ntaa]
  llas: [ltaa]
  rras: [rtaa]
  rvas: [rpaa]
  e: [ee]
  ke: [kkee]
  te: [ttee]
  de: [tee]
  pe: [ppee]
  nne: [ntee]
  rre: [rtee]
  rve: [rpee]
  in: [ime]
  tin: [ttime]
  din: [time]
  nnin: [ntime]
  ut: [ee, e]
  yt: [ee, e]
  # Words in -l, -n and -r that add -e-: Joutsen, Joutsene-lla; Kuningatar, Kuningattare-n; Manner, Mantere-en.
  en: [ene]
  el: [ele, elee]
  er: [ere]
  ar: [are]
  tar: [ttare]
  tär: [ttäre]
  nner: [ntere, nteree]
  nger: [nkere, nkeree]
  nnel: [ntele]
  val: [pale, palee]
  # Before the plural's -i- and -j-: sanoma, sanom-issa; Yhdysvallat, Yhdysvallo-issa.
  a: ["", o]
  ä: ["", ö]
  nta: [nn, nno]
  lta: [ll, llo]
  kka: [ko]
  tta: [to]
  ppa: [po]

# Dictionary forms. Adjectives agree with the last word; a genitive before it stays: Suomen Punaisessa Ristissä.
dictionary_endings: [t]
agreeing_words: [ADJ, VERB]
restored_endings: {
  ssa: "", ssä: "", sta: "", stä: "", llä: "", lta: "", ltä: "", lle: "", ksi: "", olla: o, ulla: u, eella: ee,
  sella: se, alla: a, sen: se, seen: se, ksen: kse, kseen: kse, aan: a, ään: ä, oon: o, uun: u, iin: i, ian: ia,
  ungin: ungi, ingin: ingi, ergin: ergi, urgin: urgi, skan: ska, merikan: merika, roopan: roopa, jän: jä, tsin: tsi, uomen: uome, emen: eme, reen: ree, ston: ston, piston: pisto,
  viraston: virasto, ooseen: oo, eeseen: ee, nesin: nesi, sonin: soni, shin: shi, ckin: cki,
  # These look inflected and are not; the exceptions to them follow.
  Cssa: Cssa, Csta: Csta, Clta: Clta, silta: silta,
  nen: nen, ssen: ssen, nsen: nsen, rsen: rsen, lsen: lsen, osta: osta, elle: elle, ille: ille, essa: essa,
  ksessa: kse, sessa: se, messa: me, dessa: de, eessa: ee, Cille: Ci, selle: se, melle: me, eelle: ee, delle: de,
  ville: ville, stosta: sto, leksi: leksi,
}
restored_modifiers: {
  sessa: se, sessä: se, sesta: se, sestä: se, sella: se, sellä: se, selta: se, seltä: se, selle: se, seen: se,
  isen: ise, dessa: de, desta: de, delle: de, neissä: neet, neiden: neet, neille: neet, neistä: neet,
}
restored_stems: {
  se: nen, kse: s, ungi: unki, singi: sinki, uome: uomi, ieme: iemi, ärve: ärvi, äe: äki, joe: joki, ahde: ahti, ehde: ehti, ude: usi,
  ee: e, uru: urku, nna: nta, ranna: ranta, anna: anna, panki: pankki, liito: liitto, anni: anti, roopa: rooppa,
  meriko: merikko, merika: merikka, oske: oski, aare: aari, orve: orpi, ärje: ärki, rintee: rinne, joutsene: joutsen,
  # A foreign name loses the -i- that it added: Bush-i-lle.
  ingi: ing, shi: sh, cki: ck, thi: th, xi: x, rgi: rg, soni: son, nesi: nes,
}
from_lemma:
  Plur: {"": t, t: t, nen: set, nut: neet, nyt: neet, kkV: kVt, ppV: pVt, ttV: tVt, ntV: nnVt, ltV: llVt, s: kset, e: eet}

# Tokens and sentences
ordinals: [digits, roman]
opening_quotes: ["”", "»", '"', "“"]
closing_quotes: ["”", "»", '"']
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  ven, ruots, jap, kiin, oik,
  Ms,
  esim, mm, ns, n, ks, vrt, ts, ko, em, ml, nk, prof, toht, dos, fil, maist, tri, hra, St, Mr, Mrs, Dr]
abbreviations: [
  Corp, Bros,
  Inc, Co, Ltd, Jr, eKr, jKr, eaa, milj, mrd, os, puh, pj, toim, suom, engl, synt, huom]
final_abbreviations: [jne, ym, yms, tms]
number_abbreviations: [s, v, klo, nro]
sentence_starters: [
  Se, Sen, Sitä, Siinä, Siitä, Ne, Tämä, Tämän, Tätä, Tässä, Nämä, Hän, Hänen, He, Minä, Me, Sinä, Ja, Mutta, Tai, Jos, Kun,
  Koska, Vaikka, Että, Ei, En, "On", Oli, Myös, Lisäksi, Kuitenkin, Nyt, Sitten, Silloin, Siksi, Näin, Niin, Kaikki, Mitä,
]
