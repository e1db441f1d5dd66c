# The model card: labels, entity F1 on development corpora, and the terms of all the data.
# Checksum: 832464d3dcefd44c (once you edit this file, rulenerc build will not replace it)
name: English
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  en-web/dev.conllu.gz: {text: 74.3, words: 74.6, tagged: 74.6}
  en/dev.conllu: {text: 85.3, words: 85.2, tagged: 85.2}
source: Universal NER (Mayhew et al. 2024) on the English Web Treebank, and CrossNER (Liu et al. 2021)
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, LicenseRef-SCOWL, LicenseRef-WordNet-3.0,
  MIT, Unicode-3.0]
