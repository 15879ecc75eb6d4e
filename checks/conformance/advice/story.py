"""The story of all these scenarios: do a task, take one piece of advice, and do it again."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from conformance.advice.paste import paste
from conformance.advice.task import Task, perform, write_command
from conformance.ctxrot import Ctxrot
from conformance.outcome import Trial
from conformance.server.protocol import Json
from conformance.server.request import Request
from conformance.server.tally import Entry, Kind
from conformance.session import ScenarioError, Session, require


@dataclass(frozen=True)
class Run:
    """What the server saw while the task was done once."""

    entries: list[Entry]
    requests: list[Request]

    def main_entries(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == Kind.MAIN]

    def main_requests(self) -> list[Request]:
        pairs = zip(self.entries, self.requests, strict=True)
        return [request for entry, request in pairs if entry.kind == Kind.MAIN]


@dataclass(frozen=True)
class Change:
    task: Task
    finding: Json
    before: Run
    after: Run


@dataclass(frozen=True)
class FollowAdvice:
    """A story. `effect` requires, from what the server saw, that the setting did what it says."""

    finding_id: str
    task: Task
    effect: Callable[[Change], None]
    # Whether the bill must fall by what `audit` and `compare` say.
    proves_saving: bool = False
    # Sets up what the user has beside their settings.
    prepare: Callable[[Session], None] | None = None

    def __call__(self, session: Session) -> None:
        client = session.client
        binary = Path(os.environ["CTXROT_BIN"])
        ctxrot = Ctxrot(binary, client.home, client.project, session.user_variables)
        write_command(session)
        if self.prepare:
            self.prepare(session)
        if self.task.pause_seconds:
            client.shift_clock()

        before = self._run(session)
        earlier_logs = [str(log.relative_to(client.home)) for log in client.logs()]
        session.outcome.trial = Trial({}, len(before.entries), earlier_logs, self.proves_saving)
        session.copy_home()
        finding = self._finding_in(ctxrot.report("audit"))
        session.outcome.trial.finding = finding
        file = Path(finding["fix"]["file"].replace("~/", f"{client.home}/", 1))
        require(file.is_relative_to(client.home.parent), f"{file} would be the scenario's own")
        paste(file, finding["fix"]["text"])
        self.effect(Change(self.task, finding, before, self._run(session)))

    def _run(self, session: Session) -> Run:
        server = session.client.server
        start = len(server.tally)
        perform(self.task, session)
        session.client.wait_for_last_reply()
        return Run(server.tally[start:], server.requests[start:])

    def _finding_in(self, audit: Json) -> Json:
        findings: list[Json] = audit["findings"]
        for finding in findings:
            if finding["id"] == self.finding_id:
                return finding
        found = [finding["id"] for finding in findings]
        raise ScenarioError(f"expected that audit would find {self.finding_id}, not only {found}")
