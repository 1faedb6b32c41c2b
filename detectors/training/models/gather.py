"""Gathers more ordinary text from openly licensed packages. Needs `apt-get`, `dpkg` and `pip`.

The packages are only unpacked and read. None of them is a source of the corpus's `dev` rows.
"""

import gzip
import html
import json
import random
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

# The number of pieces of about 2 KB to take from each package.
DEBIAN = {
    "debian-handbook": 1200, "gnome-user-docs": 2500, "developers-reference": 150, "git-doc": 300,
    "python-django-doc": 500, "fortunes": 900, "fortunes-zh": 250, "fortunes-de": 200, "fortunes-es": 200,
    "fortunes-ru": 200, "fortunes-br": 100, "libreoffice-help-ko": 250, "libreoffice-help-zh-cn": 250,
    "manpages-zh": 150, "manpages-ja": 150, "docker-doc": 300, "ansible": 700, "harden-doc": 300,
    "nodejs-doc": 200, "wordpress": 400,
    "wordpress-l10n": 500, "wesnoth-1.16-httt": 150,
}  # fmt: skip
PYPI = {
    "langchain-core": 250, "langchain": 150, "llama-index-core": 300, "pydantic-ai-slim": 300, "smolagents": 100,
    "crewai": 200, "haystack-ai": 200, "semantic-kernel": 200, "dspy": 150, "aider-chat": 150, "anthropic": 200,
    "google-adk": 250, "transformers": 200, "bandit": 80, "zulip": 60, "django-allauth": 400, "django-helpdesk": 200,
    "django-oscar": 300, "pretix": 600,
}  # fmt: skip
KINDS = {
    "markdown": (".md", ".rst", ".txt", ".adoc", "METADATA"),
    "code": (".py", ".go", ".php", ".yml", ".yaml", ".cfg", ".sh"),
    "html": (".html", ".page"),
    "prose": (".po", ".mo", ".u8"),
}
_LANGUAGE = re.compile(r"[/-](zh|ja|ko|ru|es|de|fr|pt|it|ar|hi|tr|vi|id|nl|pl|th|bn|fa|uk|he)(?:[_-]\w+)?[/.]")
_TAG = re.compile(r"<(script|style|info)\b.*?</\1>|<[^>]*>", re.DOTALL)


def gather(folder: Path) -> None:
    """Write one `.jsonl.gz` file for each package that does not have one yet."""
    folder.mkdir(parents=True, exist_ok=True)
    for package, count in (DEBIAN | PYPI).items():
        target = folder / f"{package}.jsonl.gz"
        if target.exists():
            continue
        with tempfile.TemporaryDirectory() as scratch:
            root = _unpack(package, Path(scratch))
            rows = list(_rows(package, root, count))
        target.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode(), 1))


def _unpack(package: str, scratch: Path) -> Path:
    root = scratch / "root"
    if package in DEBIAN:
        subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
        subprocess.run(["dpkg", "-x", next(scratch.glob("*.deb")), root], check=True)
    else:
        download = ["pip", "download", "-q", "--no-deps", "--only-binary=:all:", package]
        subprocess.run([sys.executable, "-m", *download], cwd=scratch, check=True)
        with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
            wheel.extractall(root)
    return root


def _rows(package: str, root: Path, count: int) -> Iterator[dict[str, str]]:
    draw = random.Random(0)
    paths = sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    draw.shuffle(paths)
    rows = []
    for path in paths:
        name = f"/{package}/{path.relative_to(root)}"
        kind, text = _read(path, package)
        language = _LANGUAGE.search(name)
        for number, piece in enumerate(re.findall(r"(?s).{300,2000}\n", text)[:60]):
            row = {"id": f"{name}:{number}", "source": package, "kind": kind, "content": piece}
            rows.append(row | {"lang": language[1] if language else "en"})
        if len(rows) > 4 * count:
            break
    yield from draw.sample(rows, min(count, len(rows)))


def _read(path: Path, package: str) -> tuple[str, str]:
    name = path.name.removesuffix(".gz")
    kind = next((kind for kind, endings in KINDS.items() if name.endswith(endings)), "")
    if package.startswith(("fortunes", "manpages")) and not name.endswith(".dat") and path.parent.name != "off":
        kind = "prose"
    if not kind:
        return "", ""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    text = data.decode(errors="ignore")
    if name.endswith(".mo"):  # The messages, and then their translations, are the last part of the file.
        text = "\n".join(line for line in text.split("\0") if len(line) > 25 and line.isprintable())
    elif kind == "html":
        kind, text = "prose", re.sub(r"\s*\n\s*", "\n", html.unescape(_TAG.sub("", text)))
    return kind, re.sub(r"\x1b\[[\d;]*m", "", text).replace("\n%\n", "\n\n")
