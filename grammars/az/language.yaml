# Azerbaijani: the case endings, the copula and -kı, in each form that vowel harmony gives them.
endings: [
  ı, i, u, ü, nı, ni, nu, nü, a, ə, ya, yə, na, nə, da, də, nda, ndə, dan, dən, ndan, ndən, ın, in, un, ün, nın,
  nin, nun, nün, la, lə, yla, ylə, dır, dir, dur, dür, dakı, dəki, ndakı, ndəki
]
joiners: ["-", "'"]  # abbreviations take a hyphen: BMT-nin
lower: {I: ı, İ: i}  # dotted and dotless i are different letters
