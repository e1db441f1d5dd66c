# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: 857056a005712b01 (once you edit this file, rulenerc build will not replace it)
name: Finnish
labels: [LOC, MISC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  fi/dev.conllu.gz: {text: 79.4, words: 79.5, tagged: 79.4}
source: Turku NER (Luoma et al. 2020)
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, ODbL-1.0, Unicode-3.0]
