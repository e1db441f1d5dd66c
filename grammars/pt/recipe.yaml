name: Portuguese
language: pt
grammar: names.grammar
train: [pt/train.conllu.gz]
dev: [pt/dev.conllu.gz]
max_rules: 850
prior: 2
trust: 0.5
source: Universal NER (Mayhew et al. 2024) on Bosque
licence: CC BY-SA 4.0
