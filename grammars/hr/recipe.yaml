name: Croatian
language: hr
grammar: names.grammar
train: [hr/train.conllu.gz]
dev: [hr/dev.conllu.gz]
max_rules: 850
prior: 3
source: Universal NER (Mayhew et al. 2024) on the Croatian SET treebank
licence: CC BY-SA 4.0
