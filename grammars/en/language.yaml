# English. Model-labelled; MIT licence. The default file has the sentence starters, clitics and quotation marks.

# Treebank tokenizers split the possessive off; these endings serve those that do not.
endings: [s, es]
joiners: ["'"]

# A plural or a possessive within a name is part of it: United Nations, McDonald's.
dictionary_endings: [s, es]
restored_endings: {"'s": "'s"}

ordinals: []
leading_abbreviations: [
  Mr, Mrs, Ms, Mx, Messrs, Mme, Mlle, Dr, Drs, Prof, Rev, Revd, Fr, Msgr, Hon, Rt, Pres, Gov, Sen, Sens, Rep, Reps, Amb,
  Atty, Supt, Insp, Det, Gen, Brig, Col, Lt, Lieut, Maj, Capt, Cmdr, Cdr, Adm, Sgt, Cpl, Pvt, Pfc, Mt, Ft,
  vs, v, e.g, i.e, cf, viz, approx,
]
abbreviations: [
  Jr, Sr, Esq, St, Ph.D, Inc, Corp, Co, Cos, Ltd, Bros, Mfg, Assn, Dept, Univ, Inst, Ave, Blvd, Rd, Sq, Hwy,
  Jan, Feb, Apr, Aug, Sep, Sept, Oct, Nov, Dec,
  Ala, Ariz, Ark, Calif, Colo, Conn, Fla, Ga, Ill, Ind, Kan, Ky, Md, Mich, Minn, Mont, Neb, Nev, Okla, Tenn, Tex, Va, Vt,
  Wis, Wyo,
]
final_abbreviations: [etc]
number_abbreviations: ["No", Nos, Art, Ch, Fig, Sec, Vol, p, pp, ca, Mar, Jun, Jul]
