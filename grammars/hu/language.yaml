# Hungarian: the case endings, with the -val/-vel that copies a final consonant (Péterrel), and the -i of Budapesti.
endings: [
  t, at, et, ot, öt, nak, nek, ban, ben, ba, be, ból, ből, "n", "on", en, ön, ra, re, ról, ről, nál, nél, hoz, hez,
  höz, tól, től, ig, ért, ként, val, vel, vá, vé, i, é, ék, bal, bel, cal, cel, dal, del, fal, fel, gal, gel, hal,
  hel, jal, jel, kal, kel, lal, lel, mal, mel, nal, nel, pal, pel, ral, rel, sal, sel, tal, tel, zal, zel
]
joiners: ["-"]  # after abbreviations and silent letters: MTI-nek, Voltaire-rel
stem_changes: {a: [á], e: [é], o: [ó]}  # a final vowel lengthens: Anna, Anná-nak
