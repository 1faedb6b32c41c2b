"""What to do about each kind of finding."""

from typing import Annotated, Any, Final, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, StringConstraints, model_validator
from pydantic_core import CoreSchema

from toolscreen_schemas.records import Action, Kind

HarmCategory = Literal["Hate", "Sexual", "SelfHarm", "Violence"]
Sensitivity = Literal["strict", "balanced", "lax"]
Category = Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z0-9_]{0,39}$")]

HARM_CATEGORIES: Final[tuple[HarmCategory, ...]] = get_args(HarmCategory)
# What the built-in detector reports. An operator's own recognizers and patterns may add more.
PII_CATEGORIES: Final = (
    *("PERSON", "EMAIL_ADDRESS", "PHONE_NUMBER", "STREET_ADDRESS", "DATE_OF_BIRTH", "IP_ADDRESS"),
    *("CREDIT_CARD", "IBAN_CODE", "BANK_ACCOUNT", "PASSPORT", "DRIVER_LICENSE", "NATIONAL_ID", "TAX_ID", "MEDICAL_ID"),
    *("US_SSN", "CN_RESIDENT_ID", "UK_NINO", "ES_NIF", "ES_NIE", "IT_FISCAL_CODE", "IN_PAN", "IN_AADHAAR", "BR_CPF"),
    *("SG_NRIC_FIN", "KR_RRN", "SE_PERSONNUMMER", "FI_PERSONAL_IDENTITY_CODE", "DE_SOCIAL_SECURITY", "CH_AHV"),
)
SECRET_CATEGORIES: Final = ("API_KEY", "JWT", "WEBHOOK_URL", "PASSWORD", "CREDENTIAL", "SESSION_COOKIE", "PRIVATE_KEY")
# Detectors calibrate their injection scores to these, so that one policy fits any of them.
INJECTION_THRESHOLDS: Final[dict[Sensitivity, float]] = {"strict": 0.3, "balanced": 0.5, "lax": 0.8}


class Section(BaseModel):
    """A part of a policy. An unknown key is an error: a misspelt rule must not pass for no rule."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_is_default(cls, value: Any) -> Any:
        return {} if value is None else value


class Rule(Section):
    action: Action = "block"

    @model_validator(mode="before")
    @classmethod
    def _action_alone(cls, value: Any) -> Any:
        return {"action": value} if isinstance(value, str) else value

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"anyOf": [{"enum": list(get_args(Action))}, handler(schema)]}


class InjectionRule(Rule):
    sensitivity: Sensitivity = "balanced"


class PiiRule(Rule):
    action: Action = "redact"
    allow: tuple[Category, ...] = ("IP_ADDRESS",)
    names: Literal["linked", "all", "none"] = "linked"


class Thresholds(Section):
    """The lowest severity at which each category of harm counts."""

    Hate: int = Field(default=4, ge=1, le=7)
    Sexual: int = Field(default=4, ge=1, le=7)
    SelfHarm: int = Field(default=4, ge=1, le=7)
    Violence: int = Field(default=4, ge=1, le=7)


class HarmRule(Rule):
    levels: Literal[4, 8] = 8
    thresholds: Thresholds = Field(default_factory=Thresholds)

    def on_scale(self, severity: int) -> int:
        """Detectors rate from 0 to 7; the four-level scale has 0, 2, 4 and 6."""
        return severity if self.levels == 8 else severity - severity % 2


class UnreadableRule(Rule):
    action: Action = "redact"


class Rules(Section):
    injection: InjectionRule = Field(default_factory=InjectionRule)
    secrets: Rule = Field(default_factory=Rule)
    pii: PiiRule = Field(default_factory=PiiRule)
    harm: HarmRule = Field(default_factory=HarmRule)
    blocklist: Rule = Field(default_factory=Rule)
    unreadable: UnreadableRule = Field(default_factory=UnreadableRule)

    def action(self, kind: Kind) -> Action:
        rule: Rule = getattr(self, "secrets" if kind == "secret" else kind)
        return rule.action

    @property
    def kinds(self) -> frozenset[Kind]:
        """The kinds of finding that these rules need a scan for."""
        return frozenset(kind for kind in get_args(Kind) if self.action(kind) != "allow")

    def overridden_by(self, *others: Self) -> Self:
        """Each of `others` replaces just the settings that it states."""
        settings = self.model_dump()
        for other in others:
            _merge(settings, other.model_dump(exclude_unset=True))
        return self.model_validate(settings)


def _merge(settings: dict[str, Any], changes: dict[str, Any]) -> None:
    for name, change in changes.items():
        if isinstance(change, dict):
            _merge(settings[name], change)
        else:
            settings[name] = change
