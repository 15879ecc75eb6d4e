"""Runs the ctxrot binary, and returns its JSON."""

import json
import logging
import os
import re
import shutil
import subprocess
from typing import Any

from ._log import DEFAULT_FOLDER

_REMEDY = "Install the ctxrot binary, and put it first on PATH or name it in CTXROT_BIN."


def analyze_session(
    session: str | os.PathLike[str] | None = None, path: str | os.PathLike[str] = DEFAULT_FOLDER
) -> dict[str, Any]:
    """Returns `ctxrot analyze --json`: repetition and efficiency for each model call.

    Args:
        session: An id, the start of one, or a log's path. The default is the newest session.
        path: The folder of the logs.

    Raises:
        FileNotFoundError: There is no ctxrot binary.
        RuntimeError: The command failed, or is another program of the same name.
    """
    return _run("analyze", session, path, [])


def run_deep_analysis(
    session: str | os.PathLike[str] | None = None,
    path: str | os.PathLike[str] = DEFAULT_FOLDER,
    *,
    query: str | None = None,
    model: str | None = None,
    sub_model: str | None = None,
    max_iters: int | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
    api_key: str | None = None,
    api_base: str | None = None,
    env_file: str | os.PathLike[str] | None = None,
    yes: bool = False,
) -> dict[str, Any]:
    """Returns `ctxrot deep-analyze --json`: a model's report on the session.

    This sends the session to a model, and asks first on the terminal unless `yes` is set. Each
    keyword is the flag of the same name, and None leaves the binary's default. `session`, `path`
    and the exceptions are those of `analyze_session`.
    """
    options = {
        "query": query,
        "model": model,
        "sub-model": sub_model,
        "max-iters": max_iters,
        "max-calls": max_calls,
        "max-cost": max_cost,
        "api-base": api_base,
        "env-file": None if env_file is None else os.fspath(env_file),
    }
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    if yes:
        flags.append("-y")
    # Other users can read a command line, but not an environment.
    env = None if api_key is None else {**os.environ, "OPENAI_API_KEY": api_key}
    return _run("deep-analyze", session, path, flags, env=env, asks=not yes)


def _run(
    command: str,
    session: str | os.PathLike[str] | None,
    path: str | os.PathLike[str],
    flags: list[str],
    *,
    env: dict[str, str] | None = None,
    asks: bool = False,
) -> dict[str, Any]:
    arguments = [_find_binary(), command, f"--dir={os.path.expanduser(path)}", "--json", *flags]
    if session is not None:
        arguments += ["--", os.fspath(session)]
    done = subprocess.run(
        arguments,
        stdin=None if asks else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if asks else subprocess.PIPE,
        env=env,
        encoding="utf-8",
        errors="replace",
    )
    reason = (done.stderr or "").strip() or "see its standard error"
    if done.returncode != 0:
        raise RuntimeError(f"ctxrot {command} exited with status {done.returncode}: {reason}")
    for line in (done.stderr or "").splitlines():
        if line.startswith("warning: "):
            logging.getLogger("ctxrot_dspy").warning("ctxrot: %s", line.removeprefix("warning: "))
    try:
        report: dict[str, Any] = json.loads(done.stdout)
    except ValueError:
        raise RuntimeError(f"ctxrot {command} printed no JSON: {reason}") from None
    return report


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
