# What rulenerc knows of this language. Every key is optional.
#
# endings: [a, ak, an, ko]  # what may follow an entry of a lexicon declared `by stem`
# joiners: ["-", "'"]       # may stand before an ending: NATO-ko
# stem_changes: {a: [""]}   # an entry's end before an ending: Zentrala, Zentral-ean
# lower: {I: ı, İ: i}       # letters whose lower case differs from Unicode's
