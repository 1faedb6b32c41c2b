"""Reading a policy from YAML, with errors that name the line."""

import difflib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from toolscreen_schemas.policy import Policy


class PolicyError(ValueError):
    """A policy cannot be used. The message says where and why."""


def load_policy(path: str | PathLike[str]) -> Policy:
    try:
        return parse_policy(Path(path).read_bytes(), name=str(path))
    except OSError as error:
        raise PolicyError(f"{path}: {error.strerror}") from None


def parse_policy(source: str | bytes, *, name: str = "policy") -> Policy:
    try:
        root = yaml.compose(source, yaml.SafeLoader)
        settings = yaml.safe_load(source)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        pasted = error.problem_mark and "\xa0" in (error.problem_mark.buffer or "")
        hint = "; the file has no-break spaces, as text copied from a web page does" if pasted else ""
        raise PolicyError(f"{name}, line {line}: not valid YAML: {error.problem}{hint}") from None
    except yaml.reader.ReaderError as error:
        raise PolicyError(f"{name}: not UTF-8 text ({error.reason}); save it as UTF-8") from None
    # YAML lets the last of two equal keys win, which would drop a rule in silence.
    problems = [f"line {key.start_mark.line + 1}: '{key.value}' is given twice" for key in _repeated_keys(root, set())]
    try:
        policy = Policy.model_validate(settings)
    except ValidationError as invalid:
        problems += [_explain(error, root) for error in invalid.errors()]
    if problems:
        raise PolicyError("\n".join(f"{name}, {problem}" for problem in problems))
    return policy


def _repeated_keys(node: yaml.Node | None, visited: set[yaml.Node]) -> Iterator[yaml.Node]:
    if isinstance(node, yaml.MappingNode) and node not in visited:
        visited.add(node)
        seen = set()
        for key, value in node.value:
            if key.value in seen:
                yield key
            seen.add(key.value)
            yield from _repeated_keys(value, visited)


def _explain(error: ErrorDetails, root: yaml.Node | None) -> str:
    location, message = error["loc"], error["msg"].removeprefix("Value error, ")
    if not location and ": " in message:  # a check across sections starts its message with the place
        where, message = message.split(": ", 1)
        section, _, rest = where.partition(".")
        location = (section, *rest.rsplit(".", 1)) if rest else (section,)
    if error["type"] == "extra_forbidden":
        nearest = difflib.get_close_matches(str(location[-1]), _keys_at(location[:-1]), n=1, cutoff=0)
        message = f"unknown key; the nearest is '{nearest[0]}'" if nearest else "unknown key"
    elif error["type"] == "tuple_type":
        message = "should be a list, such as [a, b]"
    elif error["type"] == "model_type":
        message = "should hold `key: value` pairs"
    elif error["type"] == "string_type":
        message = "should be text; put it in quotes"
    return f"line {_line_of(root, location)}: {'.'.join(map(str, location)) or 'the policy'}: {message}"


def _line_of(node: yaml.Node | None, location: tuple[int | str, ...]) -> int:
    line = 0
    for step in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == str(step):
                    node, line = value, key.start_mark.line
    return line + 1


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    whole = Policy.model_json_schema()

    def resolved(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            return resolved(whole["$defs"][schema["$ref"].rpartition("/")[2]])
        options = [option for option in schema.get("anyOf", ()) if "$ref" in option or "properties" in option]
        return resolved(options[0]) if options else schema

    schema = resolved(whole)
    for step in location:
        children = [schema.get("properties", {}).get(step), schema.get("items"), schema.get("additionalProperties")]
        children += schema.get("patternProperties", {}).values()
        schema = resolved(next(filter(None, children)))
    return list(schema.get("properties", ()))
