# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: 778e9272d319b3ec (once you edit this file, rulenerc build will not replace it)
name: English
labels: [LOC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  en-web/dev.conllu.gz: {text: 74.7, words: 75.1, tagged: 75.0}
  en/dev.conllu: {text: 84.4, words: 84.5, tagged: 84.2}
source: Universal NER (Mayhew et al. 2024) on the English Web Treebank, and CrossNER (Liu et al. 2021)
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, LicenseRef-SCOWL, LicenseRef-WordNet-3.0,
  MIT, Unicode-3.0]
