"""Gather what is known about each word: its spaCy vector, how often it is capitalised, and the name lists it is on.

python lexicon.py SPACY_MODEL_FOLDER OUT.npz
"""

import math
import sys
from pathlib import Path

import numpy as np
from name_lists import census, given_names, surnames
from spacy.vocab import Vocab

WORDS_BY_RANK = 170_000


def main(model: Path, out: Path) -> None:
    vocab = Vocab().from_disk(model / "vocab")
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items() if key in vocab.strings}
    ranked = dict.fromkeys(word.lower() for word in sorted(rows, key=rows.__getitem__) if word.isalpha())
    lists = [
        census("male.first") | census("female.first"),
        census("all.last"),
        dict.fromkeys(map(str.lower, given_names()), 1.0),
        dict.fromkeys(map(str.lower, surnames()), 1.0),
    ]
    listed = {word for names in lists for word, weight in names.items() if weight > 0.12 and " " not in word}
    words = sorted(set(list(ranked)[:WORDS_BY_RANK]) | listed)

    def commonness(form: str) -> float:
        return 1 - math.log(rows[form] + 50) / 14 if form in rows else 0.0

    vectors = np.zeros((len(words), vocab.vectors.shape[1]), np.float16)
    facts = np.zeros((len(words), 3 + len(lists)), np.float32)
    for index, word in enumerate(words):
        forms = (word.title(), word, word.upper())
        if known := [rows[form] for form in forms if form in rows]:
            vector = vocab.vectors.data[known[0]]
            vectors[index] = vector / (np.linalg.norm(vector) + 1e-6)
        facts[index] = [*map(commonness, forms), *(names.get(word, 0.0) for names in lists)]
    np.savez(out, words="\n".join(words), vectors=vectors, facts=facts)
    print(len(words), "words")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
