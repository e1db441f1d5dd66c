# Turkish: the case endings, the copula and -ki, in each form that vowel harmony gives them.
endings: [
  ı, i, u, ü, yı, yi, yu, yü, nı, ni, nu, nü, a, e, ya, ye, na, ne, da, de, ta, te, nda, nde, dan, den, tan, ten,
  ndan, nden, ın, in, un, ün, nın, nin, nun, nün, la, le, yla, yle, dır, dir, dur, dür, tır, tir, tur, tür, daki,
  deki, taki, teki, ndaki, ndeki
]
joiners: ["'"]  # a name takes its ending after an apostrophe: İzmir'de
lower: {I: ı, İ: i}  # dotted and dotless i are different letters
