name: Basque
language: eu
grammar: names.grammar
train: [eu/train.conllu]
dev: [eu/dev.conllu, eu/dev-wikipedia.conllu]
max_rules: 310  # the corpus is too small to support more
trust: 0.5
two_passes: no  # the written grammar has memories of its own
world_lists: no  # and it declares the lists that it needs
source: BasqueGLUE NERC (Urbizu et al. 2022)
licence: CC BY-NC-SA 4.0
