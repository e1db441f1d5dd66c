name: Norwegian Bokmål
language: nb
grammar: names.grammar
train: [nb/train.conllu.gz]
dev: [nb/dev.conllu.gz]
max_rules: 850
prior: 3
quotes: no  # the text may not be republished
source: NorNE (Jørgensen et al. 2020)
licence: CC0
