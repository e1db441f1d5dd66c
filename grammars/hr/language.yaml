# Croatian. Model-labelled; MIT licence.

# What follows a masculine name as it stands, or a changed stem: Zagreb-a, Zagreb-u, Tony-ja, Petr-om.
# A possessive adjective counts as a form of the name: Ford-ov, Marić-eva, NATO-ovih.
endings: [
  a, u, e, om, em, i, ima, ja, ju, jem,
  ov, ova, ovo, ovi, ove, ovu, ovog, ovom, ovoj, ovim, ovih, ev, eva, evo, evi, eve, evu, evog, evom, evoj, evim, evih,
]
joiners: ["-", "'"]  # HDZ-a, NATO-u

# The end of the dictionary form, and what replaces it in the other cases.
declensions:
  a: [e, i, u, om, oj]                            # Srbija; the adjectives Hrvatska, Europska
  ka: [ci]                                        # Rijeka, u Rijeci
  ga: [zi]
  ha: [si]
  o: [a, u, om, em, e, i, og, oga, ome]           # Kosovo, Marko; Ivo, Ive; the adjective Crno
  ia: [ije, iji, iju, ijom]                       # Nokia
  io: [ija, iju, ijem]                            # Mario
  e: [a, u, em, om, i, ama, ih, im]               # Vijeće, Ante; plural names: Sjedinjene Američke Države
  i: [a, ima, e, og, oga, om, ome, omu, eg, em, im, ih, oj, u, o]  # plural names, and adjectives: Ujedinjeni narodi
  ci: [aca]                                       # Vinkovci
  st: [šću]

# Fleeting a, and l for a final o: Petar, Petr-a; Karlovac, Karlovc-u; Posao, Posl-a.
stem_changes: {ar: [r], ac: [c], ak: [k], al: [l], an: ["n"], am: [m], aj: [j], ao: [l], nac: [nc], tak: [tk, c], dac: [c]}

# Dictionary forms. The first noun is the head; adjectives before it and the rest of a person's name agree with it.
head: first
dictionary_endings: []
agreement: [Case, Number, Gender]
agreeing_words: [ADJ, PROPN]
restored_endings: {
  om: "", ićem: ić, ića: ić, iću: ić, ije: ija, iji: ija, iju: ija, ijom: ija, skoj: ska, čkoj: čka, škoj: ška,
  ske: ska, čke: čka, sku: ska, čku: čka, skom: ska, čkom: čka, ovu: ovo, evu: evo, ovom: ovo, evom: evo, gradu: grad,
  grada: grad, ebu: eb, eba: eb, opi: opa, ope: opa,
}
restored_modifiers: {
  oj: a, og: i, oga: i, skom: ski, čkom: čki, nom: ni, skim: ski, nim: ne, ih: i, ske: ska, čke: čka, sku: ska, čku: čka,
  ska: ska, čka: čka, ski: ski, čki: čki, sko: sko,
}
restored_heads:  # the noun after an inflected adjective, by the end of that adjective's dictionary form
  a: {e: a, i: a, u: a, om: a, nci: nka, sti: st}
  i: {a: "", u: "", om: "", em: ""}
restored_stems: {etr: etar, ndr: ndar, vc: vac}
from_lemma:
  ADJ Fem Plur: {"": e, i: e, an: ne}
  ADJ Fem: {"": a, i: a, an: na}
  ADJ Neut: {"": o, i: o, an: no, nji: nje}
  ADJ Masc Def: {"": i, i: i, an: ni, ov: ov, ev: ev}
  NOUN Fem Plur: {a: e}
  NOUN Masc Plur: {"": i, i: i}

# Tokens and sentences
ordinals: [digits, roman]
opening_quotes: ["„", "»", '"']
closing_quotes: ["“", "”", "«", '"']
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  Mrs, Ms,
  dr, mr, sc, prof, doc, ing, dipl, g, gosp, gđa, sv, mons, vlč, gen, npr, tzv, tj, usp, ul, St]
abbreviations: [
  Corp, Bros,
  d.d, d.o.o, ml, st, god, mil, mlrd, tis, Kr, Inc, Ltd, Co, Jr]
final_abbreviations: [itd, sl]
number_abbreviations: [br, str, čl, tel]
sentence_starters: [
  Taj, Ta, To, Ovaj, Ova, Ovo, Ja, Ti, "On", Ona, Mi, Vi, Oni, Njegov, I, A, Ali, "No", Ako, Kad, Kada, Iako, Međutim, Zato,
  Tako, Sada, Ne, Nije, U, Na, Po, Za, Od, Do, Iz, S, Sa, Prema, Nakon, Osim, Što, Tko, Kako, Zašto,
]
