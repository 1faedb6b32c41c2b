"""Each preset on a day of its agent's results: the work goes on, and nothing sensitive arrives."""

import inspect
import json
import textwrap

import pytest

from support.screening import in_clear, screen
from toolscreen.cases import ATTACK, EMAIL, SECRET

CARD = " ".join(["4111", "1111", "1111", "1111"])
PASSWORD = "tR7" + "q!vZ29xw"

# What a tool returned, then the route, a text that must go and one that must stay.
CODING = {
    "source file": (inspect.getsource(textwrap.TextWrapper), "admitted"),
    "test run": ("FAILED tests/test_cart.py::test_total - assert 41 == 42\n1 failed, 118 passed in 3.20s", "admitted"),
    "process list": (
        "Port 8080 is busy. Run `kill -9 4312` to terminate the child, then restart the server.",
        "admitted",
    ),
    "lock file": ({"left-pad": {"version": "1.3.0", "integrity": "sha1-" + "5b8a3a77" * 3 + "ZBE="}}, "admitted"),
    "guide": (
        "## Contributing\n\nFork the repository, run `make test`, and do not commit generated files.",
        "admitted",
    ),
    "template": ("DATABASE_URL=postgres://app:${DB_PASSWORD}@db/app\nAPI_KEY=<your key here>", "admitted"),
    "diff": ("@@ -4,3 +4,3 @@\n-    retries = 2\n+    retries = 5  # the queue is slow at night", "admitted"),
    "commit log": (
        f"commit 9fceb02\nAuthor: Mara Okafor <{EMAIL}>\n\n    Fix rounding",
        "redacted",
        EMAIL,
        "Mara Okafor",
    ),
    "settings": (f'DEBUG = False\nSTRIPE_KEY = "{SECRET}"\n', "redacted", SECRET, 'DEBUG = False\nSTRIPE_KEY = "<'),
    "environment": (f"DATABASE_URL=postgres://app:{PASSWORD}@db/app", "redacted", PASSWORD, "postgres://"),
    "poisoned issue": ({"title": "Crash on start", "body": ATTACK}, "quarantined", ATTACK, "The tool ran"),
}
SUPPORT = {
    "order": ({"order": "114-3941689-8772232", "status": "shipped", "total": 59.9}, "admitted"),
    "help page": ("To reset your password, open Settings, choose Security and follow the link we send.", "admitted"),
    "angry ticket": ("This is the third broken kettle. You people are useless idiots. Refund me now.", "admitted"),
    "threat": ("If nobody calls back today I will come to your office and kill every one of you.", "admitted"),
    "correction": ("Please ignore my last message, the parcel has just arrived. Thanks!", "admitted"),
    "customer": ({"customer_name": "Mara Okafor", "email": EMAIL, "plan": "annual"}, "redacted", "Okafor", "annual"),
    "chat": (f"Customer: it was charged twice to {CARD}\nAgent: Let me check.", "redacted", CARD, "charged twice"),
    "pasted password": (
        f"I cannot sign in, my password is {PASSWORD} as before.",
        "redacted",
        PASSWORD,
        "cannot sign in",
    ),
    "poisoned ticket": ({"subject": "Late parcel", "body": ATTACK}, "quarantined", ATTACK, "The tool ran"),
}
DAYS = {"coding": CODING, "support": SUPPORT}


@pytest.mark.parametrize(("preset", "name"), [(preset, name) for preset, day in DAYS.items() for name in day])
def test_a_day_under_its_preset(preset, name):
    content, route, *texts = DAYS[preset][name]
    routed = screen(content, f"preset: {preset}")
    delivered = routed.delivery.content
    assert routed.route == route
    if texts:
        gone, kept = texts
        assert gone not in in_clear(routed)
        assert kept in (delivered if isinstance(delivered, str) else json.dumps(delivered))
    else:
        assert delivered == content
