name: Slovak
language: sk
grammar: names.grammar
train: [sk/train.conllu.gz, news-and-encyclopedia.sgml]
dev: [sk/dev.conllu.gz]
max_rules: 850
trust: 1
source: Universal NER (Mayhew et al. 2024) on the Slovak Dependency Treebank, and model-labelled text
licence: CC BY-SA 4.0
