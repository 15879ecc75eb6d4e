"""Turns whatever an agent passes around into values that a log can hold."""

import json
import math
from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]

_MAX_DEPTH = 32


def member(value: Any, *path: str) -> Any:
    """Follows keys or attributes, as DSPy uses both for the same data. None if one is missing."""
    for name in path:
        value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    return value


def plain(value: Any, ancestors: tuple[int, ...] = ()) -> Any:
    """A copy that is strict JSON in valid Unicode. What JSON lacks becomes text."""
    try:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, int) and value.bit_length() <= 64:
            return value
        if isinstance(value, float) and math.isfinite(value):
            return value
        if isinstance(value, str):
            return _without_lone_surrogates(value)
        if id(value) in ancestors or len(ancestors) >= _MAX_DEPTH:
            return "..."
        ancestors = (*ancestors, id(value))
        if isinstance(value, Mapping):
            return {plain(str(key)): plain(item, ancestors) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item, ancestors) for item in value]
        if hasattr(value, "model_dump"):
            return plain(value.model_dump(), ancestors)
        return _without_lone_surrogates(str(value))
    except Exception:
        return f"<{type(value).__name__}>"


def as_text(value: Any) -> str:
    """A string as it is, and anything else as JSON."""
    value = plain(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _without_lone_surrogates(text: str) -> str:
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
