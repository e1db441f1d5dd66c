name: Turkish
language: tr
grammar: names.grammar
train: [tr/train.conllu.gz]
dev: [tr/dev.conllu.gz]
max_rules: 880
source: Turkish Wiki NER (turkish-nlp-suite)
licence: CC BY-SA 4.0
prior: 2
trust: 1
