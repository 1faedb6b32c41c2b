"""Turns a window of text into the encoder's token ids."""

import re

import tokenizers

_REPEATS = re.compile(r"([^\w\s]|_)\1{3,}|\d{5,}")


def tidy(text: str) -> str:
    """Lower the case, keep line breaks visible, and shorten ruled lines and long numbers."""
    text = "¶ ".join(filter(None, map(str.strip, text.split("\n"))))
    return _REPEATS.sub(lambda run: run[0][:3], text).lower().encode(errors="replace").decode()


class Pieces:
    """The pruned tokenizer. Training and screening share it, so both read the same tokens."""

    def __init__(self, definition: str) -> None:
        self._tokenizer = tokenizers.Tokenizer.from_str(definition).compile()

    def ids(self, text: str) -> list[int]:
        """Return the ids of `text`, without the start and end tokens."""
        return list(self._tokenizer.encode(tidy(text), add_special_tokens=False).ids)
