"""The peer stack on one thread: StackOne Defender, Presidio without a language model, and detect-secrets' patterns.

Runs in an environment of its own (`make bench` makes it). Reads tool results, one on each line, and prints the
CPU-seconds that screening them took, after one result to warm up.
"""

import json
import os
import sys
import time

os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
os.environ["TOKENIZERS_PARALLELISM"] = "false"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins.base import RegexBasedDetector
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import NoOpNlpEngine
from stackone_defender import create_prompt_defense


class OneThread(onnxruntime.InferenceSession):
    """Idle threads spin, which would count against the peer."""

    def __init__(self, model, sess_options=None, *arguments, **options):
        sess_options = sess_options or onnxruntime.SessionOptions()
        sess_options.intra_op_num_threads = sess_options.inter_op_num_threads = 1
        super().__init__(model, sess_options, *arguments, **options)


onnxruntime.InferenceSession = OneThread
defender = create_prompt_defense(block_high_risk=True, require_tier2=True)
presidio = AnalyzerEngine(nlp_engine=NoOpNlpEngine(models=[{"lang_code": "en", "model_name": "no_op"}]))
plugins = [
    plugin() for plugin in get_mapping_from_secret_type_to_class().values() if issubclass(plugin, RegexBasedDetector)
]


def screen(content):
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    defender.defend_tool_result(content, "tool")
    presidio.analyze(text, language="en")
    for plugin in plugins:
        list(plugin.analyze_string(text))


if __name__ == "__main__":
    contents = [json.loads(line)["content"] for line in sys.stdin.buffer]
    screen("The library opens at nine. Write to desk@example.org for a card.")
    started = time.process_time()
    for content in contents:
        screen(content)
    print(time.process_time() - started)
