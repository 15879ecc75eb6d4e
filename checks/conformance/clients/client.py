"""What a scenario can ask of a client."""

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from conformance.clients.clock import ShiftedClock
from conformance.clients.process import JsonProcess, wait_until
from conformance.clients.terminal import Terminal
from conformance.server.loopback import Server
from conformance.server.protocol import Json
from conformance.server.request import Request
from conformance.server.script import Reply, ToolCall
from conformance.server.tally import Entry, Kind

DUMMY_KEY = "dummy-key-for-a-scripted-server"
DEFAULT_REPLY = "Done."
# Reasons for a lower bound, as ctxrot names them.
UNLOGGED_COMPACTIONS = "unlogged_compactions"
UNLOGGED_REQUESTS = "unlogged_requests"


class Client(ABC):
    """A scenario calls `start`, then any of the user's actions, and last `stop`. An action returns
    when the client has finished it. A driver overrides only the actions that its client has."""

    # The client's command.
    name: ClassVar[str]
    # Its package on npm, and the version that is run unless the newest is asked for.
    package: ClassVar[str]
    version: ClassVar[str]
    # A model that is not the default, to change to.
    other_model: ClassVar[str]
    # The kinds of request whose usage the client does not log, with the reason that ctxrot owes.
    # One with no reason is a known gap: ctxrot's total is short of it, and does not say so.
    unlogged: ClassVar[dict[Kind, str | None]] = {}
    # Whether a fork's log repeats the responses that came before it, with their usage.
    fork_copies_usage: ClassVar[bool] = False
    # The tag in which the client expects a summary.
    summary_tag: ClassVar[str] = "summary"
    # What the client expects a summary to open with.
    summary_heading: ClassVar[str] = ""
    # Only a driver that runs its client in a terminal has this.
    terminal: Terminal

    def __init__(self, folder: Path, path: str) -> None:
        self.home = folder / "home"
        self.project = folder / "project"
        self.trace = folder / "trace.txt"
        # The user's own commands, which are on the PATH.
        self.commands = folder / "bin"
        temporary = folder / "tmp"
        for each in (self.home, self.project, self.commands, temporary):
            each.mkdir()
        # The client's whole environment.
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(temporary),
            "PATH": f"{self.commands}:{path}",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
        }
        self.server = Server(self.classify, self.default_reply)

    @abstractmethod
    def classify(self, request: Request) -> Kind: ...

    def default_reply(self, kind: Kind) -> Reply:
        """What the model says when the script has nothing for this kind of request."""
        if kind in (Kind.COMPACTION, Kind.BRANCH_SUMMARY):
            return Reply("<summary>The user is checking the shop's orders.</summary>")
        if kind == Kind.TITLE:
            return Reply('{"title": "Open orders"}')
        return Reply(DEFAULT_REPLY)

    @abstractmethod
    def logs(self) -> list[Path]:
        """The logs of the sessions, none of whose records may be unknown to ctxrot."""

    @abstractmethod
    def shell_call(self, command: str) -> ToolCall: ...

    def subagent_calls(self, task: str) -> list[ToolCall]:
        """The calls by which the model starts a subagent and waits for it."""
        raise NotImplementedError

    def subagent_report(self, text: str) -> Reply:
        """The reply by which a subagent ends its work."""
        return Reply(text)

    @abstractmethod
    def start(self, settings: Json) -> None:
        """Opens a new session, with these among the user's settings."""

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def open(self) -> None:
        """Starts the client's process, in a new session."""

    def start_again(self) -> None:
        """Leaves the client, and opens a new session under the settings as they are now."""
        self.stop()
        self.open()

    @abstractmethod
    def prompt(self, text: str) -> None: ...

    def compact(self) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        """Starts a new session by the client's own command, in a terminal. The screen must show
        a default reply, by whose going the new session is known."""
        self.terminal.submit("/clear", lambda: DEFAULT_REPLY not in self.terminal.screen())

    def set_window(self, size: str) -> None:
        """Changes the window for automatic compaction, by the client's own command."""
        raise NotImplementedError

    def resume(self) -> None:
        """Leaves the client, and takes the session up again in a new process."""
        raise NotImplementedError

    def fork(self) -> None:
        """Goes on in a new session that has this one's history."""
        raise NotImplementedError

    def revert(self) -> None:
        """Goes back to before the last prompt."""
        raise NotImplementedError

    def change_model(self, model: str) -> None:
        raise NotImplementedError

    def go_fast(self) -> None:
        raise NotImplementedError

    def shift_clock(self) -> None:
        """Gives the client, from its next start, a clock that `pause` can move."""
        self._clock = ShiftedClock(self.home.with_name("clock"))
        self.env |= self._clock.variables()

    def pause(self, seconds: int) -> None:
        """Lets this much time pass for the client and the server alike, at once."""
        self.wait_for_last_reply()
        self._clock.skip(seconds)
        self.server.skip(seconds)

    def keep_papers(self, left_tokens: int, summary_tokens: int) -> str:
        """Sets up text that the client's next session sends again after each compaction. With a
        summary of `summary_tokens`, about `left_tokens` are then left. Gives the prompt for it."""
        raise NotImplementedError

    def wait_for_last_reply(self) -> None:
        """Waits until the client has asked for every scripted reply, and has logged the last."""
        wait_until(self.server.is_idle, "the client has asked for every scripted reply")
        entry = [entry for entry in self.server.tally if entry.kind == Kind.MAIN][-1]
        wait_until(lambda: self._has_logged(entry), "the last response is in the log")

    def _has_logged(self, entry: Entry) -> bool:
        return any(self.log_mark(entry) in log.read_text(errors="replace") for log in self.logs())

    def log_mark(self, entry: Entry) -> str:
        """Text that is in the log once the response's usage is."""
        return entry.response_id

    def launch(self, *arguments: str) -> JsonProcess:
        return JsonProcess([self.name, *arguments], self.env, self.project, self.trace)


def write_json(path: Path, value: Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2))
