# The model card: labels, entity F1 on development corpora, and the terms of all the data.
# Checksum: 5a1bc0cf7216c963 (once you edit this file, rulenerc build will not replace it)
name: English
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  en-web/dev.conllu.gz: {text: 74.4, words: 74.8, tagged: 75.2}
  en/dev.conllu: {text: 84.8, words: 84.4, tagged: 85.2}
source: Universal NER (Mayhew et al. 2024) on the English Web Treebank, and CrossNER (Liu et al. 2021)
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, LicenseRef-SCOWL, LicenseRef-WordNet-3.0,
  MIT, Unicode-3.0]
