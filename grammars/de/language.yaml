# German. Model-labelled; MIT licence.
endings: [s, es, e, "n", en, ns, ens]  # Berlins, des Bundestages, den Niederlanden
joiners: ["'"]
# Adjectives: Deutsche Bank, der Deutschen Bank; Deutscher Bundestag; Rotes Kreuz.
declensions: {e: [en, er, em, es], er: [e, en, em, es], es: [e, en, em]}

# Dictionary forms
dictionary_endings: []
restored_endings: {lands: land, reichs: reich, burgs: burg, tages: tag, tags: tag, rates: rat, amtes: amt, ums: um, kreuzes: kreuz}
from_lemma:
  ADJ Plur: {"": e, e: e}
  ADJ Fem: {"": e, e: e}
  ADJ Masc: {"": er, e: er, er: er}
  ADJ Neut: {"": es, e: es, er: er}
  NOUN Plur: {ion: ionen, aat: aaten}

# Tokens and sentences
ordinals: [digits, roman]
opening_quotes: ["„", "‚", "»", "›", '"']
closing_quotes: ["“", "‘", "”", "«", "‹", '"']
clitics: []
hyphen_suffixes: []
hyphen_prefixes: []
leading_abbreviations: [
  Ms,
  Dr, Prof, Dipl, Ing, Hr, Fr, Frl, St, Hl, Mr, Mrs, Gebr, z.B, d.h, u.a, v.a, bzw, ca, vgl, sog, ggf, inkl, evtl, geb, gest,
  ehem, med, phil, jur, rer, nat, v,
]
abbreviations: [
  Jr, Corp, Bros,
  e.V, Co, Inc, Ltd, Str, Mio, Mrd, Jh, Chr, jun, sen, Hrsg, a.D, a.M, Feb, Aug, Sept, Okt, Nov, Dez]
final_abbreviations: [usw, etc, ff]
number_abbreviations: [Nr, Art, Abs, Bd, Abb, Kap, Tel, Jan, Apr]
sentence_starters: [
  Der, Die, Das, Den, Dem, Ein, Eine, Dieser, Diese, Dieses, Dies, Ich, Du, Er, Sie, Es, Wir, Ihr, Man, Sein, Seine, Und, Aber,
  Doch, Oder, Denn, Wenn, Als, Weil, Obwohl, Auch, Dann, Danach, Dabei, Damit, Deshalb, So, Nun, Jetzt, Heute, Hier, Dort,
  Nicht, Nur, In, Im, Am, An, Auf, Aus, Bei, Mit, Nach, Seit, Von, Vor, Zu, Zum, Für, Was, Wer, Wie, Wo, Warum,
]
