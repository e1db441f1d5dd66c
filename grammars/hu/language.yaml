# Hungarian: the case endings, with the -val/-vel that copies a final consonant (Péterrel), and the -i of Budapesti.
endings: [
  t, at, et, ot, öt, nak, nek, ban, ben, ba, be, ból, ből, "n", "on", en, ön, ra, re, ról, ről, nál, nél, hoz, hez,
  höz, tól, től, ig, ért, ként, val, vel, vá, vé, i, é, ék, bal, bel, cal, cel, dal, del, fal, fel, gal, gel, hal,
  hel, jal, jel, kal, kel, lal, lel, mal, mel, nal, nel, pal, pel, ral, rel, sal, sel, tal, tel, zal, zel
]
joiners: ["-"]  # after abbreviations and silent letters: MTI-nek, Voltaire-rel
stem_changes: {a: [á], e: [é], o: [ó]}  # a final vowel lengthens: Anna, Anná-nak
declensions: {  # -val doubles only the first letter of a digraph: Kovács, Kováccsal
  cs: [ccsal, ccsel], sz: [sszal, sszel], zs: [zzsal, zzsel], gy: [ggyal, ggyel], ly: [llyal, llyel], ny: [nnyal, nnyel],
}

# Dictionary forms. Only the last word of a name inflects.
dictionary_endings: []
agreeing_words: []
surname: first  # Kovács Anna
restored_endings: {
  nak: "", nek: "", ban: "", ben: "", ból: "", ből: "", ról: "", ről: "", nál: "", nél: "", hoz: "", hez: "", höz: "",
  tól: "", től: "", ért: "", ként: "", ával: a, ével: e, ival: i, óval: ó, rrel: r, rral: r, nnal: "n", nnel: "n",
  ssal: s, ssel: s, ttal: t, ttel: t, llal: l, kkal: k, kkel: k, ába: a, ára: a, át: a, ágon: ág, ágot: ág, ágra: ág,
  ágba: ág, esten: est, estre: est,
}
restored_stems: {á: a, é: e}

# Tokens and sentences. Model-labelled, like the rest of this file.
ordinals: [digits, roman]
opening_quotes: ["„", "»", '"']
closing_quotes: ["”", "«", '"']
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  Ms,
  dr, prof, ifj, id, özv, Szt, St, Mr, Mrs, pl, ún, ill, kb, vö, ld, ti, ford, szerk, gr, br]
abbreviations: [
  Corp, Bros,
  Kft, Rt, Zrt, Nyrt, Bt, Kht, Inc, Co, Ltd, Jr, u, krt, sz, ker, Kr.e, Kr.u, i.e, febr, márc, ápr, jún, júl, szept, okt]
final_abbreviations: [stb]
number_abbreviations: [jan, máj, aug, nov, dec, tel]
sentence_starters: [
  A, Az, Egy, Ez, Ezt, Azt, Ezek, Azok, Ennek, Ezért, Ezzel, Én, Te, Ő, Mi, Ők, És, De, Ha, Hogy, Mert, Mivel, Bár, Vagy,
  Nem, Igen, Már, Még, Most, Majd, Akkor, Aztán, Itt, Ott, Így, Úgy, Csak, Minden, Amikor, Aki, Ami, Miért, Azonban,
]
