# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: e7783e2afae489a2 (once you edit this file, rulenerc build will not replace it)
name: Portuguese
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  pt/dev.conllu.gz: {text: 83.4, words: 83.9, tagged: 83.8}
source: Universal NER (Mayhew et al. 2024) on Bosque
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, LicenseRef-SCOWL, LicenseRef-WordNet-3.0,
  MIT, MPL-1.1, Unicode-3.0]
