# The settings for this language. Every key is optional. The page on languages in the manual lists them all.
#
# endings: [a, ak, an, ko]       # what can follow an entry of a lexicon declared `by stem` or `by every word`
# stacked_endings: [kin]         # can follow another ending: Oulu-ssa-kin
# joiners: ["-", "'"]            # can come before an ending: NATO-ko
# stem_changes: {a: [""]}        # how the end of an entry changes before an ending: Zentrala, Zentral-ean
# declensions: {a: ["y", e, u]}  # the end of an entry, and what can replace it: Trnava, Trnavy
# restored_endings: {ko: ""}     # the endings that are safe to remove for a name's `base`
# lower: {I: ı, İ: i}            # letters whose lower case differs from Unicode's
# leading_abbreviations: [Dr]    # in plain text, these keep their period and do not end a sentence
