# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: dbf7f315fff6733b (once you edit this file, rulenerc build will not replace it)
name: Croatian
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  hr/dev.conllu.gz: {text: 86.9, words: 87.2, tagged: 87.3}
source: Universal NER (Mayhew et al. 2024) on the Croatian SET treebank
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-only, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, ODbL-1.0, Unicode-3.0]
