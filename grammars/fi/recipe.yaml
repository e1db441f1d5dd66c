name: Finnish
language: fi
grammar: names.grammar
train: [fi/train.conllu.gz]
dev: [fi/dev.conllu.gz]
max_rules: 880
source: Turku NER (Luoma et al. 2020)
licence: CC BY-SA 4.0
prior: 3
