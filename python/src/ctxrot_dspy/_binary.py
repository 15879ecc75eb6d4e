"""Runs the ctxrot binary, and returns its JSON."""

import json
import logging
import os
import re
import shutil
import subprocess
from typing import Any

_REMEDY = "Install the ctxrot binary, and put it first on PATH or name it in CTXROT_BIN."


def output(
    command: str, flags: list[str], *, env: dict[str, str] | None = None, asks: bool = False
) -> str:
    """Returns the command's standard output, and logs its warnings."""
    done = subprocess.run(
        [_find_binary(), command, *flags],
        stdin=None if asks else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if asks else subprocess.PIPE,
        env=env,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode != 0:
        reason = (done.stderr or "").strip() or "see its standard error"
        raise RuntimeError(f"ctxrot {command} exited with status {done.returncode}: {reason}")
    for line in (done.stderr or "").splitlines():
        if line.startswith("warning: "):
            logging.getLogger("ctxrot_dspy").warning("ctxrot: %s", line.removeprefix("warning: "))
    return done.stdout


def report(
    command: str, flags: list[str], *, env: dict[str, str] | None = None, asks: bool = False
) -> dict[str, Any]:
    """Returns the one JSON object that the command prints."""
    printed = output(command, flags, env=env, asks=asks)
    try:
        parsed: dict[str, Any] = json.loads(printed)
    except ValueError:
        raise RuntimeError(f"ctxrot {command} printed no JSON") from None
    return parsed


def _find_binary() -> str:
    named = os.environ.get("CTXROT_BIN")
    binary = shutil.which(named or "ctxrot")
    if binary is None:
        problem = f"CTXROT_BIN is {named}, which is no program" if named else "No ctxrot on PATH"
        raise FileNotFoundError(f"{problem}. {_REMEDY}")
    version = subprocess.run([binary, "--version"], stdin=subprocess.DEVNULL, capture_output=True)
    if not re.match(rb"ctxrot \d", version.stdout):
        raise RuntimeError(
            f"{binary} is not the ctxrot profiler. The unrelated Python package `ctxrot` installs "
            f"a command of the same name. {_REMEDY}"
        )
    return binary
