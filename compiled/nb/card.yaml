# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: 5fb91adc73e5c309 (once you edit this file, rulenerc build will not replace it)
name: Norwegian Bokmål
labels: [LOC, MISC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  nb/dev.conllu.gz: {text: 91.4, words: 91.5, tagged: 90.9}
source: NorNE (Jørgensen et al. 2020)
corpus_licence: CC0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, ODbL-1.0, Unicode-3.0]
