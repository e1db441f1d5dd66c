POS(1): xpos_word1
Cap(1): capitalized_word1
POS(-1): xpos_before1
values:
  xpos: {NAME: [NNP, NNPS], PREP: IN}
labels:
  place: B-LOC
  person: B-PER
