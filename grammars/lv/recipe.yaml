name: Latvian
language: lv
grammar: names.grammar
train: [lv/train.conllu.gz]
dev: [lv/dev.conllu.gz]
max_rules: 850
prior: 3
trust: 1
source: FullStack (LUMII AI Lab)
licence: CC BY-SA 4.0
