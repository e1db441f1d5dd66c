# The model card: labels, entity F1 on development corpora, and the terms of all the data.
# Checksum: f2b5319a6cef206e (once you edit this file, rulenerc build will not replace it)
name: Slovak
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  sk/dev.conllu.gz: {text: 78.6, words: 77.7, tagged: 78.3}
source: Universal NER (Mayhew et al. 2024) on the Slovak Dependency Treebank, and model-labelled text
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, MPL-1.1, Unicode-3.0]
