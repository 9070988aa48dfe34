"""Reads fields out of JSON whose shape no one guarantees: what is not as expected is missing."""

from typing import Any


def field(value: Any, *path: str) -> Any:
    """The value at the end of a path of keys, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: Any, *path: str) -> str | None:
    """The text at the end of a path, unless it is empty."""
    found = field(value, *path)
    return found if isinstance(found, str) and found.strip() else None


def objects(value: Any, *path: str) -> list[dict[str, Any]]:
    """The objects of the list at the end of a path. A single object is a list of one."""
    found = field(value, *path)
    return [entry for entry in (found if isinstance(found, list) else [found]) if isinstance(entry, dict)]


def texts(entries: list[dict[str, Any]], key: str) -> list[str]:
    """The text that each of the objects has under `key`."""
    return [found for entry in entries if (found := text(entry, key))]


def keyword(value: Any, key: str) -> str:
    """A status or a type, in lower case. Empty if there is none."""
    return (text(value, key) or "").strip().lower()
