"""Presidio's own recognizers, without the seconds that `import presidio_analyzer` spends on loading spaCy.

The pattern recognizers need no language model, so their installed source files are run as private modules, and only
the two package files that import everything are left out. `sys.modules` is not touched: a program that also imports
Presidio in the usual way gets all of it.
"""

import builtins
import threading
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import regex

_PACKAGE = "presidio_analyzer"
_MODULE_OF_EXPORT = {
    "AnalysisExplanation": "analysis_explanation",
    "EntityRecognizer": "entity_recognizer",
    "LocalRecognizer": "local_recognizer",
    "Pattern": "pattern",
    "PatternRecognizer": "pattern_recognizer",
    "RecognizerResult": "recognizer_result",
}
_loading = threading.Lock()


class Recognizer:
    """One of Presidio's predefined recognizers, loaded on first use and asked about one short candidate at a time.

    Its `analyze` is not used: that skips a pattern which times out, and so could call an unread text clean.
    """

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name = f"predefined_recognizers.{module}", name
        self._loaded: tuple[Any, list[regex.Pattern[str]]] | None = None

    def recognizes(self, candidate: str) -> bool:
        """Whether one of its patterns matches the whole candidate, and its checks do not refuse it."""
        return any(pattern.fullmatch(candidate) for pattern in self._load()[1]) and self.accepts(candidate)

    def accepts(self, candidate: str) -> bool:
        """Whether its checksum and other checks do not refuse the candidate."""
        instance = self._load()[0]
        return instance.validate_result(candidate) in (True, None) and not instance.invalidate_result(candidate)

    def _load(self) -> tuple[Any, list[regex.Pattern[str]]]:
        if self._loaded is None:
            instance = getattr(load(self.module), self.name)()
            patterns = [regex.compile(pattern.regex, instance.global_regex_flags) for pattern in instance.patterns]
            self._loaded = instance, patterns
        return self._loaded


def load(name: str) -> ModuleType:
    """A private copy of the module `presidio_analyzer.<name>`."""
    with _loading:
        return _module(name)


@cache
def _module(name: str) -> ModuleType:
    package = find_spec(_PACKAGE)
    if package is None or package.origin is None:
        raise ModuleNotFoundError("presidio-analyzer is not installed")
    source = Path(package.origin).parent.joinpath(*name.split(".")).with_suffix(".py")
    spec = spec_from_file_location(f"{_PACKAGE}.{name}", source)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"presidio-analyzer has no module {name}")
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    spec.loader.exec_module(module)
    return module


def _import(name: str, global_names: Any = None, local_names: Any = None, wanted: Any = (), level: int = 0) -> Any:
    package, _, inner = name.partition(".")
    if package != _PACKAGE:
        return builtins.__import__(name, global_names, local_names, wanted, level)
    if inner == "nlp_engine":  # the recognizers use it only in annotations
        return SimpleNamespace(NlpArtifacts=object)
    if inner:
        return _module(inner)
    return SimpleNamespace(**{export: getattr(_module(_MODULE_OF_EXPORT[export]), export) for export in wanted})
