# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: 54aa2e8f0fc8f980 (once you edit this file, rulenerc build will not replace it)
name: Basque
labels: [LOC, MISC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  eu/dev.conllu: {text: 83.1, words: 83.0, tagged: 82.6}
  eu/dev-wikipedia.conllu: {text: 75.9, words: 76.0, tagged: 76.0}
source: BasqueGLUE NERC (Urbizu et al. 2022)
corpus_licence: CC BY-NC-SA 4.0
licences: [CC-BY-4.0, CC-BY-NC-SA-4.0, CC-BY-SA-4.0, LGPL-2.1-or-later, LGPL-3.0-or-later, LicenseRef-Public-Domain, LicenseRef-SCOWL,
  LicenseRef-WordNet-3.0, MIT, Unicode-3.0]
