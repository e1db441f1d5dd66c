# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: cd12f3ff912b9283 (once you edit this file, rulenerc build will not replace it)
name: Hungarian
labels: [LOC, MISC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  hu/dev.conllu.gz: {text: 89.1, words: 89.2, tagged: 89.2}
source: NYTK-NerKor (Simon and Vadász)
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, LicenseRef-SCOWL, MIT, MPL-2.0,
  Unicode-3.0]
