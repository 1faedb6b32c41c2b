"""Kafka's jars: fetched once from Maven Central or the user's mirror, and checked against jars.lock at every start."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from toolscreen.broker.java import BrokerError

Progress = Callable[[str], None]


def classpath(progress: Progress) -> str:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "toolscreen", "jars")
    lines = Path(__file__).with_name("jars.lock").read_text().splitlines()
    pinned = {coordinates: digest for digest, coordinates in (line.split() for line in lines if line[0] != "#")}
    paths = {coordinates: folder / f"{coordinates.replace(':', '-')}.jar" for coordinates in pinned}
    missing = [name for name, path in paths.items() if not path.exists() or _sha256(path.read_bytes()) != pinned[name]]
    with ThreadPoolExecutor(6) as threads:
        fetches = [threads.submit(fetch, name, pinned[name], paths[name]) for name in missing]
        try:
            for done, finished in enumerate(as_completed(fetches), 1):
                finished.result()
                if done == 1 or done % 10 == 0:
                    progress(f"Fetching Apache Kafka (once): {done} of {len(missing)} files")
        finally:
            threads.shutdown(cancel_futures=True)
    return os.pathsep.join(map(str, paths.values()))


def fetch(coordinates: str, digest: str, target: Path) -> None:
    from jgo.constants import default_maven_repo
    from jgo.maven import MavenContext

    group, artifact, version = coordinates.split(":")
    mirror = maven_mirror(Path.home() / ".m2" / "settings.xml")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            maven = MavenContext(
                repo_cache=Path(scratch),
                local_repos=[default_maven_repo()],
                remote_repos={"mirror": mirror} if mirror else None,
                timeout=60,
            )
            jar = maven.project(group, artifact).at_version(version).artifact().resolve().read_bytes()
            if _sha256(jar) != digest:
                raise BrokerError(
                    f"{coordinates} does not have its pinned SHA-256 sum, so it was not used. "
                    "Check the copy in your Maven mirror or local Maven repository."
                )
            checked = Path(scratch, "checked.jar")
            checked.write_bytes(jar)
            checked.replace(target)
    except (OSError, RuntimeError) as error:  # its text is left out: it may hold the mirror's password
        raise BrokerError(
            f"Cannot fetch {coordinates} into {target.parent} ({type(error).__name__}). Check the network, or name a "
            "mirror of Maven Central in TOOLSCREEN_MAVEN_MIRROR or ~/.m2/settings.xml."
        ) from None


def maven_mirror(settings_xml: Path) -> str | None:
    """The mirror that Maven would use for Central, with its server's credentials. jgo does not read this file."""
    if url := os.environ.get("TOOLSCREEN_MAVEN_MIRROR"):
        return url.rstrip("/")
    if not settings_xml.exists():
        return None
    try:
        root = ElementTree.parse(settings_xml)
    except ElementTree.ParseError as error:
        raise BrokerError(f"{settings_xml} is not valid XML: {error}") from None

    def text(element: ElementTree.Element, name: str) -> str:
        return element.findtext(f"{{*}}{name}", "").strip()

    mirrors = root.findall("{*}mirrors/{*}mirror")
    for mirror in sorted(mirrors, key=lambda mirror: text(mirror, "mirrorOf") != "central"):
        covers = {name.strip() for name in text(mirror, "mirrorOf").split(",")}
        if covers & {"central", "*", "external:*"} and "!central" not in covers:
            url = text(mirror, "url").rstrip("/")
            for server in root.findall("{*}servers/{*}server"):
                if text(server, "id") == text(mirror, "id") and text(server, "username"):
                    user, password = (quote(text(server, name), safe="") for name in ("username", "password"))
                    return url.replace("://", f"://{user}:{password}@", 1)
            return url
    return None


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
