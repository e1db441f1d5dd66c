name: Russian
language: ru
grammar: names.grammar
train: [ru/train.conllu.gz]
dev: [ru/dev.conllu.gz]
max_rules: 850
source: factRuEval-2016
licence: MIT
