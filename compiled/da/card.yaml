# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: 35f0e95af5db6542 (once you edit this file, rulenerc build will not replace it)
name: Danish
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  da/dev.conllu.gz: {text: 83.9, words: 84.1, tagged: 84.6}
source: Universal NER (Mayhew et al. 2024) on the Danish Dependency Treebank
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, MPL-1.1, Unicode-3.0]
