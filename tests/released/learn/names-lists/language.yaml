# Learned by rulenerc.
# Rebuild: rulenerc learn eu.conllu -o learn/names.grammar --max-rules 60 --no-world-lists
# Endings that names take, the commonest first.
endings:
  - "n"
  - "ren"
  - "k"
