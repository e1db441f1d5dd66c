# Turkish: the case endings, the copula and -ki, in each form that vowel harmony gives them.
endings: [
  ı, i, u, ü, yı, yi, yu, yü, nı, ni, nu, nü, a, e, ya, ye, na, ne, da, de, ta, te, nda, nde, dan, den, tan, ten,
  ndan, nden, ın, in, un, ün, nın, nin, nun, nün, la, le, yla, yle, dır, dir, dur, dür, tır, tir, tur, tür, daki,
  deki, taki, teki, ndaki, ndeki
]
joiners: ["'"]  # a name takes its ending after an apostrophe: İzmir'de
lower: {I: ı, İ: i}  # dotted and dotless i are different letters
suffix_marks: ["'"]  # whatever follows the apostrophe is a suffix: Bursa'dakiler, Bursa'daydı
stacked_endings: [ler, lar, dır, dir, dur, dür, ydı, ydi, yız, yiz]  # also without one: Üniversitesindeki-ler

# Dictionary forms. Only the last word of a name inflects.
dictionary_endings: []
agreeing_words: []
letters: {I: [ı, i, u, ü]}
restored_endings: {sInIn: sI, sInda: sI, sInde: sI, sIndan: sI, sInden: sI, sIna: sI, sIne: sI, ğInIn: ğI, ğInda: ğI}

# Tokens and sentences. Model-labelled, like the rest of this file.
ordinals: [digits, roman]
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  Ms,
  Dr, Prof, Doç, Yrd, Av, Op, Uzm, Müh, Sn, Hz, Alb, Yzb, Org, Gen, St, Mr, Mrs, bkz, örn, çev]
abbreviations: [
  Corp, Co, Bros,
  A.Ş, Ltd, Şti, Cad, Sok, Mah, Apt, Bul, Üniv, T.C, M.Ö, M.S, Jr, Inc, yy]
final_abbreviations: [vb, vs, vd]
number_abbreviations: [
  Vol,
  "No", s, Tel]
sentence_starters: [
  Bu, Şu, O, Bunlar, Onlar, Bunun, Ben, Sen, Biz, Siz, Bir, Her, Bazı, Ve, Ama, Fakat, Ancak, Çünkü, Eğer, Ayrıca, Sonra,
  Daha, Şimdi, Bugün, Dün, Böylece, Yine, Aynı, Ne, Neden, Nasıl, Hem, Burada,
]
