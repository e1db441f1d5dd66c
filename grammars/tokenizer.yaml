# What the built-in tokenizer knows about particular languages. Model-labelled; MIT licence.

# These keep their full stop, which then ends no sentence.
abbreviations: [
  Mr, Mrs, Ms, Messrs, Dr, Prof, Sr, Sra, Srta, Jr, St, Mt, Ft, Mme, Mlle, Dra, Dña, Sig, Ing, Hr, Fr,
  Gov, Sen, Rep, Gen, Col, Lt, Sgt, Capt, Cmdr, Adm, Maj, Rev, Hon, Pres,
  Inc, Corp, Co, Ltd, Bros, Ave, Blvd, Dept, Univ, vs,
  Feb, Aug, Sept, Oct, Nov, Dec,
  dr, ifj, özv, Kft, Rt, Zrt, Nyrt, Bt,  # Hungarian
  Jn, jn, adib,                          # Basque
]
# These are split off the end of a word, as treebanks do.
clitics: ["'s", "'S", "'ll", "'ve"]
