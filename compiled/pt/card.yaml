# The model card: labels, entity F1 on development corpora, and the terms of all the data.
# Checksum: ecac2e1725c7f61f (once you edit this file, rulenerc build will not replace it)
name: Portuguese
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  pt/dev.conllu.gz: {text: 81.7, words: 82.3, tagged: 82.1}
source: Universal NER (Mayhew et al. 2024) on Bosque
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, LicenseRef-SCOWL, LicenseRef-WordNet-3.0,
  MIT, MPL-1.1, Unicode-3.0]
