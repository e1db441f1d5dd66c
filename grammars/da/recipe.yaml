name: Danish
language: da
grammar: names.grammar
train: [da/train.conllu.gz, news-and-fiction.sgml]
dev: [da/dev.conllu.gz]
max_rules: 850
prior: 3
trust: 1
source: Universal NER (Mayhew et al. 2024) on the Danish Dependency Treebank
licence: CC BY-SA 4.0
