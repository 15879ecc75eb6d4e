"""Puts the text of a fix into a settings file, as a user who follows it to the letter would."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from conformance.clients.client import write_json
from conformance.session import ScenarioError


def paste(file: Path, text: str) -> None:
    present = file.read_text() if file.exists() else ""
    if file.suffix == ".toml":
        pasted = with_lines(present, text)
        tomllib.loads(pasted)
        file.write_text(pasted)
    else:
        write_json(file, merged(json.loads(present or "{}"), json.loads(f"{{{text}}}")))


def merged(present: Any, new: Any) -> Any:
    if isinstance(present, dict) and isinstance(new, dict):
        return present | {key: merged(present.get(key), value) for key, value in new.items()}
    if isinstance(present, list) and isinstance(new, list):
        return present + new
    return new


def with_lines(config: str, text: str) -> str:
    """Each part of `text` opens with a comment that says where it goes."""
    lines = config.splitlines()
    for part in re.split(r"\n(?=#)", text):
        new = part.splitlines()
        place = new[0]
        start = 0
        if table := re.search(r"\[.+\]", place):
            start = lines.index(table[0]) + 1
        if place.startswith("# In place of the present value"):
            key = new[1].partition("=")[0]
            found = next(n for n in range(start, len(lines)) if lines[n].startswith(key))
            lines[found : found + 1] = new
        elif place.startswith(("# At the top of the file", "# Under [")):
            lines[start:start] = new
        elif place.startswith("# At the end of the file"):
            lines += new
        else:
            raise ScenarioError(f"the text does not say where it goes: {part!r}")
    return "\n".join(lines) + "\n"
