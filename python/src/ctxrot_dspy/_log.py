"""The file of one session."""

import json
import os
import uuid
from pathlib import Path

from ._values import Json, plain

DEFAULT_FOLDER = ".ctxrot"
DEFAULT_DATABASE = "ctxrot.db"

_FORMAT_VERSION = 1


def folder_of_database(database: Path) -> Path:
    """Where the logs go that are recorded under a database's name. `ctxrot --db` looks there."""
    if database.name == DEFAULT_DATABASE:
        return database.with_name(DEFAULT_FOLDER)
    return database.with_name(f"{DEFAULT_FOLDER}-{database.name}")


class Log:
    """Appends events to a new file that only its owner can read.

    No descriptor stays open, so a call that outlives its session can still be written. The first
    failure raises OSError and ends the log, as later lines could refer to the lost one.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.session = uuid.uuid4().hex[:16]
        self._exists = False
        self._is_broken = False

    def append(self, kind: str, time: float, members: Json) -> None:
        """Writes one line, without the members that are None. The caller serialises calls."""
        if self._is_broken:
            return
        event = {"ctxrot": _FORMAT_VERSION, "type": kind, "session": self.session, "time": time}
        event.update((name, plain(value)) for name, value in members.items() if value is not None)
        line = json.dumps(event, ensure_ascii=False, separators=(",", ":")) + "\n"
        try:
            with open(self._open(), "ab") as file:
                file.write(line.encode())
        except OSError:
            self._is_broken = True
            raise

    def _open(self) -> int:
        flags = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
        if not self._exists:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            flags |= os.O_CREAT | os.O_EXCL
            self._exists = True
        return os.open(self._folder / f"{self.session}.jsonl", flags, 0o600)
