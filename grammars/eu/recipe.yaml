name: Basque
language: eu
grammar: names.grammar
train: [eu/train.conllu]
dev: [eu/dev.conllu, eu/dev-wikipedia.conllu]
max_rules: 850
source: BasqueGLUE NERC (Urbizu et al. 2022)
licence: CC BY-NC-SA 4.0, which forbids commercial use
