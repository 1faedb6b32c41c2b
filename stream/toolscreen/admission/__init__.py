"""From a record's bytes to what each consumer gets. Knows nothing of Kafka."""

from toolscreen.admission.core import Admission
from toolscreen.admission.incoming import Incoming, Limits, SecondLook
from toolscreen.admission.routed import Routed

__all__ = ["Admission", "Incoming", "Limits", "Routed", "SecondLook"]
