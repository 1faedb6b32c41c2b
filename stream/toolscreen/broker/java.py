"""Finding a Java that can run Kafka."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

_MINIMUM = 17


class BrokerError(Exception):
    """The local Kafka cannot run. The message says what to do."""


@cache
def find_java() -> str:
    home = os.environ.get("JAVA_HOME")
    for java in filter(None, [home and shutil.which("java", path=Path(home, "bin")), shutil.which("java")]):
        banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
        if (version := re.search(r'version "(\d+)', banner)) and int(version[1]) >= _MINIMUM:
            return java
    raise BrokerError(
        f"The local Kafka needs Java {_MINIMUM} or later, on PATH or in JAVA_HOME. Install it "
        "(`apt install default-jre-headless`, `dnf install java-21-openjdk-headless` or `brew install openjdk`), "
        "or use a Kafka that you already have with --broker."
    )
