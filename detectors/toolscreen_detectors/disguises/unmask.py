"""Undoes disguises layer by layer. One cheap pass over the text says which steps are worth running."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from toolscreen_detectors.disguises import encodings, escapes, invisible, letters, spacing
from toolscreen_detectors.disguises.view import Edit, View
from toolscreen_detectors.gates import Gates

MAX_LAYERS = 8

# Each step has a gate, an RE2 pattern that matches wherever the step could change something.
_STEPS: list[tuple[str, Callable[[str], Iterable[Edit]]]] = [
    (invisible.GATE, invisible.undo),
    (escapes.GATE, escapes.undo),
    (letters.STYLED_GATE, letters.undo_styles),
    (spacing.GATE, spacing.undo),
    (letters.LOOK_ALIKE_GATE, letters.undo_look_alikes),
    (encodings.HEX_GATE, encodings.undo_hex),
    (encodings.BASE64_GATE, encodings.undo_base64),
    (escapes.FORM_GATE, escapes.undo_form_spaces),
]


class TooDeeplyDisguised(ValueError):
    """The text could not be read to the bottom, so no scan of it is complete."""


@cache
def _gates() -> Gates:
    return Gates([gate for gate, _ in _STEPS])


def reveal(text: str) -> View:
    """Undo every disguise. Where there is none, the view's text is the very string that was given.

    Raises `TooDeeplyDisguised` past `MAX_LAYERS` layers of encoding.
    """
    view = View(text)
    opened = _gates().opened(text)
    halfway: list[View] = []
    fruitless: dict[int, View] = {}
    for _ in range(MAX_LAYERS + 1):
        before = view
        for index, (_gate, undo) in enumerate(_STEPS):
            if index not in opened or fruitless.get(index) is view:
                continue
            edited = view.edited(undo(view.text))
            if edited is view:
                fruitless[index] = view
                continue
            if undo is encodings.undo_base64 and view.text is not text:
                halfway.append(view)
            view, opened = edited, _gates().opened(edited.text)
        if view is before:
            return replace(view, halfway=tuple(halfway)) if halfway else view
    raise TooDeeplyDisguised(f"text is encoded more than {MAX_LAYERS} layers deep")
