name: Hungarian
language: hu
grammar: words.grammar
train: [hu/train.conllu.gz]
dev: [hu/dev.conllu.gz]
max_rules: 880
source: NYTK-NerKor (Simon and Vadász)
licence: CC BY-SA 4.0
prior: 2
trust: 0.5
