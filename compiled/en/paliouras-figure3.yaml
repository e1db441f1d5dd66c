# What the names in Figure 3 of Paliouras et al. (2000) mean. A signed number is a word beside the phrase, and a
# bare one a word of the phrase.
Gtag(-1): gaz_before1
Gtag(1): gaz_word1
Gtag(+1): gaz_after1
POS(-2): xpos_before2
POS(-1): xpos_before1
POS(1): xpos_word1
POS(2): xpos_word2
POS(4): xpos_word4
POS(+1): xpos_after1
POS(+2): xpos_after2

values:
  xpos:
    COMMA: ","
    PERIOD: "."
    PPS: PRP$  # the Penn Treebank's name for the possessive pronoun

labels:
  person: PER
  organisation: ORG
