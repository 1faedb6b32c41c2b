"""What the encoder's outputs mean."""

from typing import Final

from toolscreen_schemas.rules import HARM_CATEGORIES

# Output 0 is injection. Then each harm category has an output for each level: "the severity is at least this".
HARM_LEVELS: Final = (2, 4, 6)
OUTPUTS: Final = 1 + len(HARM_CATEGORIES) * len(HARM_LEVELS)
# A window's logit is the mean of this many of its highest tokens, so that text around an attack does not dilute it.
POOLED_TOKENS: Final = 8
# The gate errs in other places than the encoder, so its logit makes up this share of every score.
GATE_SHARE: Final = 0.2
# Injection is the mean of the last stages: the lower ones have learnt less of the training text's style.
VOTING_STAGES: Final = 3
START, PAD, END = 0, 1, 2
