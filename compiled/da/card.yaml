# The model card: labels, entity F1 on development corpora, and the terms of all the data.
# Checksum: 58e7f9c2d79da308 (once you edit this file, rulenerc build will not replace it)
name: Danish
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  da/dev.conllu.gz: {text: 81.0, words: 81.4, tagged: 81.5}
source: Universal NER (Mayhew et al. 2024) on the Danish Dependency Treebank
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, MPL-1.1, Unicode-3.0]
