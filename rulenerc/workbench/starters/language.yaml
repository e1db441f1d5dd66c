# What rulenerc knows of this language. Every key is optional, and the manual's page on languages lists them all.
#
# endings: [a, ak, an, ko]       # what may follow an entry of a lexicon declared `by stem` or `by every word`
# stacked_endings: [kin]         # may follow an ending: Oulu-ssa-kin
# joiners: ["-", "'"]            # may stand before an ending: NATO-ko
# stem_changes: {a: [""]}        # an entry's end before an ending: Zentrala, Zentral-ean
# declensions: {a: ["y", e, u]}  # an entry's end, and what replaces it: Trnava, Trnavy
# restored_endings: {ko: ""}     # the endings that are safe to remove for a name's `base`
# lower: {I: ı, İ: i}            # letters whose lower case differs from Unicode's
# leading_abbreviations: [Dr]    # in raw text, these keep their period and end no sentence
