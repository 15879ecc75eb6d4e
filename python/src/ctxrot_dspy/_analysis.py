"""The binary's analyses, as functions."""

import os
from typing import Any

from ._binary import report
from ._log import DEFAULT_FOLDER
from ._store import CtxRotStore

_Path = str | os.PathLike[str]


def analyze_session(
    session: _Path | CtxRotStore | None = None,
    path: _Path = DEFAULT_FOLDER,
    *,
    store: CtxRotStore | None = None,
    session_id: str | None = None,
) -> dict[str, Any]:
    """Returns `ctxrot analyze --json`: repetition and efficiency for each model call.

    It also takes the Python ctxrot's arguments, `(store, session_id)`.

    Args:
        session: An id, the start of one, or a log's path. The default is the newest session.
        path: The folder of the logs.

    Raises:
        FileNotFoundError: There is no ctxrot binary.
        RuntimeError: The command failed, or is another program of the same name.
    """
    return report("analyze", _arguments(session, path, store, session_id, []))


def run_deep_analysis(
    session: _Path | CtxRotStore | None = None,
    path: _Path = DEFAULT_FOLDER,
    query: str | None = None,
    *,
    model: str | None = None,
    sub_model: str | None = None,
    max_iters: int | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
    api_key: str | None = None,
    api_base: str | None = None,
    env_file: _Path | None = None,
    yes: bool | None = None,
    store: CtxRotStore | None = None,
    session_id: str | None = None,
    main_model: str | None = None,
    max_iterations: int | None = None,
    max_llm_calls: int | None = None,
    verbose: bool = False,
) -> dict[str, Any]:
    """Returns `ctxrot deep-analyze --json`: a model's report on the session.

    This sends the session to a model, and asks first on the terminal unless `yes` is set. Each
    keyword is the flag of the same name, and None leaves the binary's default. `session`, `path`
    and the exceptions are those of `analyze_session`.

    The keywords from `store` on are the Python ctxrot's. Like that package, this does not ask when
    it is given a store, unless `yes` is False.
    """
    options = {
        "query": query,
        "model": model or main_model,
        "sub-model": sub_model,
        "max-iters": max_iterations if max_iters is None else max_iters,
        "max-calls": max_llm_calls if max_calls is None else max_calls,
        "max-cost": max_cost,
        "api-base": api_base,
        "env-file": None if env_file is None else os.fspath(env_file),
    }
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    if yes is None:
        yes = store is not None or isinstance(session, CtxRotStore)
    if yes:
        flags.append("-y")
    if verbose:
        flags.append("--verbose")
    # Other users can read a command line, but not an environment.
    env = None if api_key is None else {**os.environ, "OPENAI_API_KEY": api_key}
    arguments = _arguments(session, path, store, session_id, flags)
    return report("deep-analyze", arguments, env=env, asks=verbose or not yes)


def _arguments(
    session: _Path | CtxRotStore | None,
    path: _Path,
    store: CtxRotStore | None,
    session_id: str | None,
    flags: list[str],
) -> list[str]:
    """After a store, the second positional argument is a session's id, and no folder."""
    if isinstance(session, CtxRotStore):
        store = session
        session = None if path == DEFAULT_FOLDER else path
    place = f"--db={store.db_path}" if store else f"--dir={os.path.expanduser(path)}"
    chosen = session_id or session
    return [place, "--json", *flags, *([] if chosen is None else ["--", os.fspath(chosen)])]
