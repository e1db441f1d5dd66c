# The model card: labels, entity F1 on development corpora, and the terms of all the data.
# Checksum: 9c5d0e4e1c2e7d49 (once you edit this file, rulenerc build will not replace it)
name: Slovak
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  sk/dev.conllu.gz: {text: 79.2, words: 78.4, tagged: 78.8}
source: Universal NER (Mayhew et al. 2024) on the Slovak Dependency Treebank, and model-labelled text
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, MPL-1.1, Unicode-3.0]
