"""What a sealed scenario leaves in its folder for the checks to judge."""

import json
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path

from conformance.server.protocol import Json
from conformance.server.tally import Entry, Kind, Tokens

FILE_NAME = "tally.json"


@dataclass
class Trial:
    """The advice that was taken between two runs of a task."""

    finding: Json
    # The length of the tally, and the logs, at the end of the first run.
    pasted_at: int
    earlier_logs: list[str]
    proves_saving: bool


@dataclass
class Outcome:
    tally: list[Entry] = field(default_factory=list)
    # Paths in the home folder.
    logs: list[str] = field(default_factory=list)
    # The length of the tally when the session was forked.
    forked_at: int = 0
    # The largest context that the client went on from, and the one at which it compacted.
    went_on_at: int | None = None
    compacted_at: int | None = None
    trial: Trial | None = None

    def compactions(self) -> int:
        """A client may make several requests in a row for one compaction."""
        kinds = [entry.kind for entry in self.tally if entry.kind in (Kind.MAIN, Kind.COMPACTION)]
        return list(pairwise(kinds)).count((Kind.MAIN, Kind.COMPACTION))

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_text(json.dumps(asdict(self), indent=2))

    @staticmethod
    def load(folder: Path) -> "Outcome":
        fields = json.loads((folder / FILE_NAME).read_text())
        tally = []
        for entry in fields.pop("tally"):
            kind = Kind(entry.pop("kind"))
            tokens = Tokens(**entry.pop("tokens"))
            tally.append(Entry(kind=kind, tokens=tokens, **entry))
        trial = fields.pop("trial")
        return Outcome(tally=tally, trial=trial and Trial(**trial), **fields)
