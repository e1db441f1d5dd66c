# The model card: labels, entity F1 on development corpora, and the licences of all the data.
# Checksum: c17d662411eaf729 (once you edit this file, rulenerc build will not replace it)
name: Latvian
labels: [LOC, MISC, ORG, PER]
scored_labels: [PER, ORG, LOC]
scores:
  lv/dev.conllu.gz: {text: 87.4, words: 87.4, tagged: 87.4}
source: FullStack (LUMII AI Lab)
corpus_licence: CC BY-SA 4.0
licences: [CC-BY-4.0, CC-BY-SA-4.0, CC0-1.0, LGPL-2.1-or-later, LicenseRef-Public-Domain, MIT, ODbL-1.0, Unicode-3.0]
