# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: f62b11ce0e129de6 (once you edit this file, rulenerc build will not replace it)
name: Russian
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  ru/dev.conllu.gz: {text: 83.5, words: 83.5, tagged: 83.5}
source: factRuEval-2016
corpus_licence: MIT
licences: [CC-BY-4.0, CC-BY-SA-3.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, ODbL-1.0, Unicode-3.0]
