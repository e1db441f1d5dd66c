# Azerbaijani: the case endings, the copula and -kı, in each form that vowel harmony gives them.
endings: [
  ı, i, u, ü, nı, ni, nu, nü, a, ə, ya, yə, na, nə, da, də, nda, ndə, dan, dən, ndan, ndən, ın, in, un, ün, nın,
  nin, nun, nün, la, lə, yla, ylə, dır, dir, dur, dür, dakı, dəki, ndakı, ndəki
]
joiners: ["-", "'"]  # abbreviations take a hyphen: BMT-nin
lower: {I: ı, İ: i}  # dotted and dotless i are different letters
stacked_endings: [lar, lər, dır, dir, dur, dür, mı, mi]  # Bakıdakı-lar

# Dictionary forms. Only the last word of a name inflects.
dictionary_endings: []
agreeing_words: []
restored_endings: {dan: "", dən: "", nın: "", nin: "", nun: "", nün: "", dakı: "", dəki: "", ıda: ı, anda: an, ədə: ə}

# Tokens and sentences. Model-labelled, like the rest of this file.
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  Mr, Mrs, Ms,
  dr, prof, dos, akad, məs]
abbreviations: [
  St, Jr, Inc, Corp, Ltd, Co, Bros,
  küç, pr, şəh, e.ə]
final_abbreviations: [s, b]
sentence_starters: [Bu, O, Onlar, Biz, Mən, Siz, Bir, Və, Amma, Lakin, Çünki, Əgər, Sonra, İndi, Hər, Belə, Həmin]
