"""Lists of given names, surnames and towns: the 1990 US census, Faker and Mimesis."""

import importlib
import json
import math
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from zoneinfo import available_timezones

SCRIPTS_WITH_CAPITALS_END = "\u052f"


@cache
def census(part: str) -> dict[str, float]:
    """Each name, weighted from 1 for the most common towards 0."""
    lines = (files("names") / f"dist.{part}").read_text(encoding="ascii").splitlines()
    return {line.split()[0].lower(): 1 - math.log(rank + 1) / 12.3 for rank, line in enumerate(lines)}


def given_names() -> list[str]:
    return sorted({name for names in by_locale("first_names", "names") for name in names})


def surnames() -> list[str]:
    return sorted({name for names in by_locale("last_names", "surnames") for name in names})


def towns() -> list[str]:
    """Real places, which Faker's `city` seldom gives: those of its map, and those that name a time zone."""
    mapped = [place for _, _, place, _, _ in importlib.import_module("faker.providers.geo").Provider.land_coords]
    zones = [zone.rpartition("/")[2].replace("_", " ") for zone in sorted(available_timezones()) if "/" in zone]
    return [town for town in mapped + zones * 2 if town.istitle()]


@cache
def by_locale(faker_prefix: str, mimesis_key: str) -> list[list[str]]:
    usable = [
        sorted({name for name in names if name.istitle() and name[0] <= SCRIPTS_WITH_CAPITALS_END and len(name) > 1})
        for names in (*_faker(faker_prefix), *_mimesis(mimesis_key))
    ]
    return [names for names in usable if len(names) >= 40]


def _faker(prefix: str) -> Iterator[list[str]]:
    for folder in sorted(entry.name for entry in files("faker.providers.person").iterdir() if entry.is_dir()):
        if folder != "__pycache__":
            provider = importlib.import_module(f"faker.providers.person.{folder}").Provider
            lists = [getattr(provider, field) for field in dir(provider) if prefix in field.replace("romanized_", "")]
            yield [name for names in lists if isinstance(names, tuple | list | dict) for name in names]


def _mimesis(key: str) -> Iterator[list[str]]:
    for folder in sorted((files("mimesis") / "datasets").iterdir(), key=lambda entry: entry.name):
        if (folder / "person.json").is_file():
            names = json.loads((folder / "person.json").read_text(encoding="utf-8")).get(key, [])
            yield [name for part in names.values() for name in part] if isinstance(names, dict) else names
