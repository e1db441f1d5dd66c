# Norwegian Bokmål. Model-labelled; MIT licence.
endings: [s, en, et, "n", t, ne, ene, ens, ets, ns, ts, nes, enes]  # the genitive and the definite article
joiners: ["'"]
dictionary_endings: [en, et, "n", t, ne, ene]                      # a name keeps its article: Stortinget
agreeing_words: []
restored_endings: {ets: et, sens: sen, enes: ene, orges: orge, marks: mark, lands: land, bergs: berg, heims: heim}

# Tokens and sentences
ordinals: [digits, roman]
opening_quotes: ["«", "“", "„", '"']
closing_quotes: ["»", "”", '"']
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  Mr, Mrs, Ms,
  hr, fr, frk, dr, prof, cand, adm, dir, St, Chr, Kgl, bl.a, f.eks, dvs, ca, jf, pga, iflg, inkl, evt, hhv, vedr]
abbreviations: [
  Grl, pr,
  Corp, Bros,
  mill, mrd, pst, jr, Inc, Ltd, Co, f.Kr, e.Kr, gt, feb, aug, sept, okt, nov, des]
final_abbreviations: [osv, m.m, m.fl, mv, etc, o.l]
number_abbreviations: [nr, kl, kr, s, kap, tlf, jan, apr]
sentence_starters: [
  Den, Det, De, Der, Denne, Dette, Disse, En, Et, Jeg, Du, Han, Hun, Vi, Man, Og, Men, Hvis, Når, Da, Så, Nå, Her, Derfor,
  Også, Ikke, I, På, Til, Med, For, Fra, Etter, Om, Ved, Hva, Hvem, Hvor, Hvorfor, Alle,
]
