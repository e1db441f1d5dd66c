# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: 4cfb74dcdc366bce (once you edit this file, rulenerc build will not replace it)
name: Hungarian
labels: [LOC, MISC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  hu/dev.conllu.gz: {text: 88.4, words: 88.5, tagged: 88.6}
source: NYTK-NerKor (Simon and Vadász)
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, LicenseRef-SCOWL, MIT, MPL-2.0,
  Unicode-3.0]
