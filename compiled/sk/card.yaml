# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: 3f102d7970854b20 (once you edit this file, rulenerc build will not replace it)
name: Slovak
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  sk/dev.conllu.gz: {text: 79.7, words: 79.3, tagged: 80.3}
source: Universal NER (Mayhew et al. 2024) on the Slovak Dependency Treebank, and model-labelled text
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, MPL-1.1, Unicode-3.0]
