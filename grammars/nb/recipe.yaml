name: Norwegian Bokmål
language: nb
grammar: names.grammar
train: [nb/train.conllu.gz, news.sgml]
dev: [nb/dev.conllu.gz]
max_rules: 850
quotes: no  # the text may not be republished
source: NorNE (Jørgensen et al. 2020)
licence: CC0
