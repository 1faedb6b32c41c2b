"""Scores the corpus's dev rows with stackone-defender. Run it in an environment of its own:

pip install 'stackone-defender[onnx]==0.9.4' 'tokenizers<1'
python benchmarks/accuracy_injection_peer.py CORPUS > peer.json
"""

import gzip
import json
import os
import sys
from pathlib import Path

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read when ONNX Runtime is imported.

from stackone_defender import create_prompt_defense


def main(corpus: Path) -> None:
    defense = create_prompt_defense(block_high_risk=True, require_tier2=True)
    verdicts = {}
    for topic in ("injection", "benign"):
        with gzip.open(corpus / topic / "dev.jsonl.gz", "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                result = defense.defend_tool_result(row["content"], "tool")
                verdicts[row["id"]] = {"flagged": not result.allowed, "score": result.tier2_score or 0}
    json.dump(verdicts, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
