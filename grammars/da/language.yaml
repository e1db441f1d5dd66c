# Danish. Model-labelled; MIT licence.
endings: [s, en, et, "n", t, ne, ene, ens, ets, ns, ts, nes, enes]  # the genitive and the definite article
joiners: ["'"]                                                     # EU's, DSB's
dictionary_endings: [en, et, "n", t, ne, ene]                      # a name keeps its article: Folketinget
agreeing_words: []
restored_endings: {ets: et, sens: sen, ernes: erne, marks: mark, lands: land, havns: havn, borgs: borg}

# Tokens and sentences
ordinals: [digits, roman]
opening_quotes: ["»", "„", "“", '"']
closing_quotes: ["«", "“", "”", '"']
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  Kgs,
  Mr, Mrs, Ms,
  hr, fr, frk, dr, prof, cand, adm, dir, Skt, Sct, St, Chr, Kgl, Gl, bl.a, f.eks, dvs, ca, jf, pga, iflg, inkl, evt, hhv, vedr]
abbreviations: [
  Corp, Bros,
  kr, mio, mia, pct, jr, Inc, Ltd, Co, f.Kr, e.Kr, Kbh, feb, aug, sept, okt, nov, dec]
final_abbreviations: [osv, m.m, m.fl, mv, etc]
number_abbreviations: [
  fig,
  nr, kl, s, stk, tlf, jan, apr]
sentence_starters: [
  Den, Det, De, Der, Denne, Dette, Disse, En, Et, Jeg, Du, Han, Hun, Vi, Man, Og, Men, Hvis, Når, Da, Så, Nu, Her, Derfor,
  Også, Ikke, I, På, Til, Med, For, Fra, Efter, Om, Ved, Hvad, Hvem, Hvor, Hvorfor, Alle,
]
