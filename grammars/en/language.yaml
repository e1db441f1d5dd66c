# English. Treebank tokenizers split the possessive off; these endings serve those that do not.
endings: [s, es]
joiners: ["'"]
