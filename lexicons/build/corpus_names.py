"""List the typed names of the openly licensed training corpora: corpus_names.py FOLDER.

FOLDER has a folder for each corpus, with its train.conllu.gz. Each corpus gets a file of its own, so that
`rulenerc learn` can leave out the one that it is learning from.
"""

import sys
from pathlib import Path

from lexicon_file import write_lexicon
from training_names import typed_names

from rulenerc.formats.stream import read_corpus

UNER, BY_SA = "Universal NER (Mayhew et al. 2024) on", "CC BY-SA 4.0."
CORPORA = {
    "da": (f"{UNER} Danish-DDT", BY_SA),
    "en-tweets": ("the Broad Twitter Corpus (Derczynski et al. 2016)", "CC BY 4.0."),
    "en-web": (f"{UNER} English-EWT", BY_SA),
    "en-wikipedia": ("CrossNER (Liu et al. 2021)", "MIT; the text is Wikipedia's, CC BY-SA."),
    "fi": ("Turku NER (Luoma et al. 2020)", BY_SA),
    "hr": (f"{UNER} Croatian-SET", BY_SA),
    "hu": ("NYTK-NerKor (Eszter Simon and Noémi Vadász)", BY_SA),
    "lv": ("FullStack (LUMII AI Lab)", BY_SA),
    "nb": ("NorNE (Jørgensen et al. 2020)", "CC0."),
    "pt": (f"{UNER} Portuguese-Bosque", BY_SA),
    "ru": ("factRuEval-2016", "MIT."),
    "sk": (f"{UNER} Slovak-SNK", BY_SA),
    "tr": ("Turkish Wiki NER (turkish-nlp-suite)", BY_SA),
}
MAX_WORDS = 5

if __name__ == "__main__":
    for name, (source, licence) in CORPORA.items():
        entries = typed_names(read_corpus(Path(sys.argv[1], name, "train.conllu.gz")).tokens)
        write_lexicon(
            f"world/corpora/{name}.txt",
            (entry for entry in entries if entry[0].isupper() and "#" not in entry and entry.count(" ") < MAX_WORDS),
            about="The names of one corpus. Leave this list out when learning from, or measuring on, that part of it.",
            source=f"the training part of {source}, labelled by its annotators.",
            licence=licence,
        )
