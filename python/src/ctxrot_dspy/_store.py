"""The sessions behind a database's name, for programs that were written for the Python ctxrot."""

import json
import os
from pathlib import Path
from typing import Any

from ._binary import output, report
from ._log import DEFAULT_DATABASE, folder_of_database

_GROWTH_KEYS = (
    "seq",
    "prompt_tokens",
    "completion_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "cost",
    "model",
)


class CtxRotStore:
    """Reads the logs that were recorded with this `db_path`, and any SQLite file of the Python
    ctxrot that lies there. It never writes, whatever `read_only` says."""

    def __init__(
        self, db_path: str | os.PathLike[str] = DEFAULT_DATABASE, read_only: bool = False
    ) -> None:
        self.db_path = Path(db_path).expanduser().absolute()

    def get_session_ids(
        self, since: str | None = None, until: str | None = None, terminal_state: str | None = None
    ) -> list[str]:
        """Oldest first. `since` and `until` are ISO times in UTC, and bound a session's start."""
        if not self.db_path.exists() and not folder_of_database(self.db_path).exists():
            return []
        ids = []
        rows = report("sessions", [f"--db={self.db_path}", "--json"])["sessions"]
        for row in sorted(rows, key=lambda row: _comparable(row["started_at"])):
            started = _comparable(row["started_at"])
            if since is not None and started < _comparable(since):
                continue
            if until is not None and started > _comparable(until):
                continue
            if terminal_state in (None, row["terminal_state"]):
                ids.append(row["id"])
        return ids

    def get_latest_session_id(self) -> str | None:
        ids = self.get_session_ids()
        return ids[-1] if ids else None

    def get_session(self, session_id: str) -> dict[str, Any] | None:
        if session_id not in self.get_session_ids():
            return None
        return dict(self._exported(session_id)["session"])

    def get_session_summary(self, session_id: str) -> dict[str, Any]:
        return dict(self._exported(session_id)["summary"])

    def get_lm_calls_full(self, session_id: str) -> list[dict[str, Any]]:
        return list(self._exported(session_id)["lm_calls"])

    def get_tool_calls_full(self, session_id: str) -> list[dict[str, Any]]:
        return list(self._exported(session_id)["tool_calls"])

    def get_growth_data(self, session_id: str) -> list[dict[str, Any]]:
        calls = self.get_lm_calls_full(session_id)
        return [{key: call[key] for key in _GROWTH_KEYS} for call in calls]

    def close(self) -> None:
        """Nothing is kept open between calls."""

    def _exported(self, session_id: str) -> Any:
        flags = [f"--db={self.db_path}", "--format=ctxrot", f"--session={session_id}"]
        return json.loads(output("export", flags))


def _comparable(time: str | None) -> str:
    """Without its zone, an ISO time in UTC sorts as text, whatever its number of decimals."""
    return (time or "").removesuffix("Z").removesuffix("+00:00")
