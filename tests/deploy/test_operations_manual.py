import os
import re

from support.deploy import ALERTS, ROOT
from toolscreen.kafka import Topics
from toolscreen.kafka.admin import retention_days
from toolscreen.settings import Settings

MANUAL = ROOT / "docs" / "operations.md"


def test_the_docs_table_of_settings():
    lines = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, field in Settings.model_fields.items():
        default = (
            "" if field.default is None else f"`{field.default}`".replace("False", "false").replace("True", "true")
        )
        assert field.description, name
        lines.append(f"| `{name}` | {default} | {field.description} |")
    page = re.sub(r"(?m)^\| Setting \| Default .*\n(\|.*\n)*", lambda _: "\n".join(lines) + "\n", MANUAL.read_text())
    if os.environ.get("TOOLSCREEN_TEST_REWRITE_DOCS"):
        MANUAL.write_text(page)
    assert lines[-1] in page
    assert MANUAL.read_text() == page, "run `make generate`"


def test_the_manual_says_what_to_do_for_each_alert():
    assert re.findall(r"(?m)^\| `(Toolscreen\w+)`", MANUAL.read_text()) == [alert["alert"] for alert in ALERTS]


def test_the_manual_gives_each_topics_retention():
    topics = Topics.of(Settings())
    rows = re.findall(r"(?m)^\| (`.*`) \| (\d+) days", MANUAL.read_text())
    stated = {f"toolscreen.{kind}": int(days) for kinds, days in rows for kind in re.findall(r"`(\w+)`", kinds)}
    assert stated == {name: retention_days(topics, name) for name in topics.all()}
