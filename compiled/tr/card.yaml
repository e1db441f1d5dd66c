# The model card: labels, entity F1 on development corpora, and the terms of all the data.
# Checksum: c758bb9bc85f57fc (once you edit this file, rulenerc build will not replace it)
name: Turkish
labels: [LOC, MISC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  tr/dev.conllu.gz: {text: 78.6, words: 78.6, tagged: 78.6}
source: Turkish Wiki NER (turkish-nlp-suite)
corpus_licence: CC BY-SA 4.0
licences: [Apache-2.0, CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, MPL-2.0, Unicode-3.0]
