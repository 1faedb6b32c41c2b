"""Builds the detectors that a policy asks for. Each is imported only then, since most are slow to load."""

from toolscreen_detectors.protocol import Detector
from toolscreen_schemas.policy import Policy


def local_detectors(policy: Policy) -> list[Detector]:
    """Secrets and personal data are loaded even where the rules allow them: identifiers are always screened."""
    settings = policy.detectors
    kinds = frozenset().union(*(rules.kinds for rules in policy.possible_rules))
    detectors: list[Detector] = []
    if "secrets" in settings.built_in:
        from toolscreen_detectors.secrets import SecretDetector

        detectors.append(SecretDetector())
    if "pii" in settings.built_in:
        from toolscreen_detectors.pii import PersonalDataDetector

        all_names = any(rules.pii.names == "all" for rules in policy.possible_rules)
        detectors.append(PersonalDataDetector(settings.pii, all_names=all_names))
    if "rules" in settings.built_in and "injection" in kinds:
        from toolscreen_detectors.injection import InjectionRules

        detectors.append(InjectionRules())
    if "models" in settings.built_in and kinds & {"injection", "harm"}:
        from toolscreen_detectors.models import ModelDetector

        detectors.append(ModelDetector())
    if settings.classifiers:
        from toolscreen_detectors.models.classifier import ClassifierDetector

        detectors += map(ClassifierDetector, settings.classifiers)
    if any(policy.blocklists.values()):
        from toolscreen_detectors.blocklist import BlocklistDetector

        detectors.append(BlocklistDetector(policy.blocklists))
    if policy.patterns:
        from toolscreen_detectors.patterns import PatternDetector

        detectors.append(PatternDetector(policy.patterns))
    if "unreadable" in kinds:
        from toolscreen_detectors.unreadable import UnreadableDetector

        detectors.append(UnreadableDetector())
    return detectors


def remote_detectors(policy: Policy) -> list[Detector]:
    """Those that send text to a service. They are given it with secrets blanked out."""
    if policy.detectors.azure is None:
        return []
    from toolscreen_detectors.azure import azure_detectors

    return azure_detectors(policy.detectors.azure)
