# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: ca52746406e14d5a (once you edit this file, rulenerc build will not replace it)
name: Turkish
labels: [LOC, MISC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  tr/dev.conllu.gz: {text: 81.4, words: 81.3, tagged: 81.3}
source: Turkish Wiki NER (turkish-nlp-suite)
corpus_licence: CC BY-SA 4.0
licences: [Apache-2.0, CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, LicenseRef-SCOWL, MIT,
  MPL-2.0, Unicode-3.0]
