"""Writes YAML values and new notes so that any text reads back as that same text."""

import json
import re
from collections.abc import Mapping

Scalar = str | int | float | bool
Value = Scalar | list[str]

_PLAIN = re.compile(r"(?:[^\W\d]|\d{4}-\d\d-\d\d)(?:[\w ./()'+=?&%@~-]|:(?=\S))*(?<! )")
_NOT_TEXT = frozenset({"true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"})
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def yaml_scalar(value: Scalar) -> str:
    """Plain where every YAML version agrees on the meaning, else in double quotes."""
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _NOT_TEXT and value[0] != "_":
        return value
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def yaml_entry(key: str, value: Value) -> str:
    """One property, ending in a line feed."""
    if isinstance(value, list) and value:
        return f"{yaml_scalar(key)}:\n" + "".join(f"  - {yaml_scalar(item)}\n" for item in value)
    return f"{yaml_scalar(key)}: {'[]' if isinstance(value, list) else yaml_scalar(value)}\n"


def compose_note(properties: Mapping[str, Value], body: str) -> str:
    entries = "".join(yaml_entry(key, value) for key, value in properties.items())
    return f"---\n{entries}---\n{body}" + ("" if body.endswith("\n") else "\n")
