# The model card: labels, entity F1 on development corpora, and the terms of all the data.
# Checksum: 06b3c46a96f6f934 (once you edit this file, rulenerc build will not replace it)
name: Basque
labels: [LOC, MISC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  eu/dev.conllu: {text: 83.4, words: 83.4, tagged: 83.1}
  eu/dev-wikipedia.conllu: {text: 76.5, words: 76.7, tagged: 76.8}
source: BasqueGLUE NERC (Urbizu et al. 2022)
corpus_licence: CC BY-NC-SA 4.0, which forbids commercial use
licences: [CC-BY-4.0, CC-BY-NC-SA-4.0, CC-BY-SA-4.0, LGPL-2.1-or-later, LGPL-3.0-or-later, LicenseRef-Public-Domain, LicenseRef-SCOWL,
  LicenseRef-WordNet-3.0, MIT, Unicode-3.0]
