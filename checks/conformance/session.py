"""A client in the middle of a scenario, with what the server has seen of it."""

import shutil

from conformance.clients.client import DEFAULT_REPLY, Client
from conformance.outcome import Outcome
from conformance.server.request import Request
from conformance.server.script import LateReply, Reply
from conformance.server.tally import Entry, Kind


class ScenarioError(Exception):
    """The client did not do what the scenario is about, so there is nothing to judge."""


def require(condition: bool, expectation: str) -> None:
    if not condition:
        raise ScenarioError(f"expected that {expectation}")


class Session:
    def __init__(self, client: Client, user_variables: dict[str, str]) -> None:
        self.client = client
        self.user_variables = user_variables
        self.script = client.server.script
        self.outcome = Outcome(tally=client.server.tally)

    def ask(self, text: str, *replies: Reply | LateReply) -> None:
        """Sends a prompt, to which the model gives these replies one after the other."""
        self.script.add(Kind.MAIN, *(replies or [Reply(DEFAULT_REPLY)]))
        self.client.prompt(text)
        require(self.script.is_finished(), "the client would ask for every scripted reply")

    def entries(self, kind: Kind) -> list[Entry]:
        return [entry for entry in self.outcome.tally if entry.kind == kind]

    def requests(self, kind: Kind) -> list[Request]:
        # A request that is being answered is not in the tally yet.
        pairs = zip(self.outcome.tally, self.client.server.requests, strict=False)
        return [request for entry, request in pairs if entry.kind == kind]

    def last_request(self, kind: Kind = Kind.MAIN) -> Request:
        return self.requests(kind)[-1]

    @property
    def context(self) -> int:
        """The main thread's last prompt and reply."""
        return self.entries(Kind.MAIN)[-1].tokens.total

    def copy_home(self) -> None:
        """Keeps the logs and settings as they stand, with their times, in `before`."""
        self.client.wait_for_last_reply()
        home = self.client.home
        copy = home.with_name("before")
        shutil.copytree(home, copy, symlinks=True, ignore=only_logs_and_settings)


# A running client makes and removes these at any moment.
only_logs_and_settings = shutil.ignore_patterns("*.lock", "*.tmp*", "*.sock", "*.sqlite*")
