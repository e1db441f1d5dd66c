"""Build the list by which `rulenerc learn` recognizes a corpus's language.

Languages that are not shipped are listed too, so that Czech is not taken for Slovak.
"""

import wordfreq
from lexicon_file import write_lexicon

WORDS = 100
CODES = {"sh": "hr"}  # where wordfreq's code is not the project's
BASQUE = """eta da ez du ere bat izan dira zen dute bere zuen baina egin hau hori edo beste ziren zuten behar bi dago
esan gisa baino oso izango ditu dela arte ondoren asko dituzte den horren egiten lehen bezala gabe duen gaur atzo hiru
orain batean gehiago buruz berriz ezin nahi hala honetan horretan ari gure bai zuela eman bada daude dugu diren arabera
duten baten haren hain gero han hemen nire zer nola bakarrik beraz gainera batzuk zituen dituen duela izaten artean
aurka urte egingo egun berri handia hasi joan beti oraindik ordea bertan zion dio zegoen guztiak batek inguru aurrera"""

if __name__ == "__main__":
    lists = {
        CODES.get(code, code): wordfreq.top_n_list(code, 2 * WORDS) for code in wordfreq.available_languages("small")
    }
    lists["eu"] = BASQUE.split()
    write_lexicon(
        "world/words/frequent.txt",
        (f"{word}\ttype={code}" for code, words in lists.items() for word in [*filter(str.isalpha, words)][:WORDS]),
        about=f"The {WORDS} commonest words of each language, with its code as their type.",
        source="wordfreq, by Robyn Speer (PyPI wordfreq). The Basque words are model-labelled.",
        licence="CC BY-SA 4.0.",
    )
