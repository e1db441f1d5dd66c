name: English
language: en
grammar: names.grammar
labels: [PER, ORG, LOC]
train: [en-web/train.conllu.gz, en-wikipedia/train.conllu.gz]
dev: [en-web/dev.conllu.gz, en/dev.conllu]
max_rules: 850
trust: 2
source: Universal NER (Mayhew et al. 2024) on the English Web Treebank, and CrossNER (Liu et al. 2021)
licence: CC BY-SA 4.0
