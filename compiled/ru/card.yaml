# The model card: labels, entity F1 on development corpora, and the terms of all the data.
# Checksum: 7e4e2d472b5ee334 (once you edit this file, rulenerc build will not replace it)
name: Russian
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  ru/dev.conllu.gz: {text: 83.1, words: 82.9, tagged: 82.9}
source: factRuEval-2016
corpus_licence: MIT
licences: [CC-BY-4.0, CC-BY-SA-3.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, ODbL-1.0, Unicode-3.0]
