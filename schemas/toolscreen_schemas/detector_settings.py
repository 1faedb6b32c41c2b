"""Which detectors run: the `detectors` section of a policy."""

from typing import Literal, get_args

from pydantic import Field

from toolscreen_schemas.azure_settings import AzureSettings
from toolscreen_schemas.rules import HarmCategory, Section

BuiltIn = Literal["rules", "models", "secrets", "pii"]


class ClassifierSettings(Section):
    """An ONNX text classifier of the operator's choice."""

    model: str = Field(description="A Hugging Face id, or a folder.")
    revision: str | None = None
    labels: dict[str, Literal["injection"] | HarmCategory] = Field(
        min_length=1, description="What each of the model's labels means. Others are ignored."
    )
    threshold: float = Field(default=0.5, gt=0, lt=1, description="The probability at which a label counts.")


class PiiSettings(Section):
    recognizers: tuple[str, ...] = Field(default=(), description="Presidio recognizers, each as `module:Class`.")
    spacy_model: str | None = Field(default=None, description="An installed spaCy model for Presidio's engine.")
    names_model: str | None = Field(default=None, description="An ONNX name tagger: a Hugging Face id, or a folder.")


class DetectorSettings(Section):
    built_in: tuple[BuiltIn, ...] = Field(default=get_args(BuiltIn), description="Leave one out to replace it.")
    timeout: float = Field(
        default=30, gt=0, description="Seconds for a detector to read a result, plus as many per MiB."
    )
    classifiers: tuple[ClassifierSettings, ...] = ()
    pii: PiiSettings = Field(default_factory=PiiSettings)
    azure: AzureSettings | None = None
