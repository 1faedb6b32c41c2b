"""Label the names in a sample of ordinary tool results with a large tagger, for the small one to learn from.

python teach.py CORPUS OUT.jsonl
"""

import gzip
import json
import random
import re
import sys
from collections import defaultdict
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

TEACHER = "dslim/bert-base-NER"
PASSAGE = 260
PASSAGES_OF_GENRE = {"email": 1700, "news": 1100, "encyclopedia": 200, "issue": 250, "review": 250, "table": 200}
PASSAGES_OF_OTHER_GENRES = 70
CAPITALISED = re.compile(r"\b[A-Z][a-z]+\b")


def passages(corpus: Path) -> list[str]:
    by_genre = defaultdict(set)
    with gzip.open(corpus / "benign" / "train.jsonl.gz", "rt", encoding="utf-8") as rows:
        for row in map(json.loads, rows):
            text = row["content"] if isinstance(row["content"], str) else json.dumps(row["content"], indent=0)
            for passage in re.findall(rf"(?s)\S.{{0,{PASSAGE}}}(?:\n|\.\s|$)", re.sub(r" {2,}", " ", text)):
                if len(CAPITALISED.findall(passage)) >= 4:
                    by_genre[row["genre"]].add(passage)
    chosen = []
    for genre, found in sorted(by_genre.items()):
        count = min(len(found), PASSAGES_OF_GENRE.get(genre, PASSAGES_OF_OTHER_GENRES))
        chosen += random.Random(0).sample(sorted(found), count)
    return sorted(chosen, key=len)


def main(corpus: Path, out: Path) -> None:
    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModelForTokenClassification.from_pretrained(TEACHER, use_kernels=False).to(torch.bfloat16).eval()
    person = [index for index, label in model.config.id2label.items() if label.endswith("PER")]
    texts = passages(corpus)
    texts.sort(key=lambda text: len(tokenizer(text)["input_ids"]))
    with out.open("w", encoding="utf-8") as lines, torch.inference_mode():
        for first in range(0, len(texts), 16):
            batch = texts[first : first + 16]
            encoded = tokenizer(batch, padding=True, return_offsets_mapping=True, return_tensors="pt")
            offsets = encoded.pop("offset_mapping").tolist()
            chances = model(**encoded).logits.float().softmax(-1)[..., person].sum(-1).tolist()
            for text, spans, row in zip(batch, offsets, chances, strict=True):
                names = [[*span, round(chance, 2)] for span, chance in zip(spans, row, strict=True) if chance > 0.05]
                print(json.dumps({"content": text, "pieces": names}), file=lines, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
