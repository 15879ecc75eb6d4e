"""The server's own record of every request that it billed."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """Why a client sent a request."""

    MAIN = "main"
    SUBAGENT = "subagent"
    COMPACTION = "compaction"
    BRANCH_SUMMARY = "branch-summary"
    TITLE = "title"
    # A guess at the user's next prompt.
    SUGGESTION = "suggestion"
    ROUTING = "routing"
    # A request for one token, to learn whether a model exists.
    MODEL_CHECK = "model-check"
    OTHER = "other"


@dataclass(frozen=True)
class Tokens:
    """Billed tokens. The four counts do not overlap, and `output` includes reasoning."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def total(self) -> int:
        return self.prompt + self.output

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(
            self.input + other.input,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.output + other.output,
        )

    def __str__(self) -> str:
        return f"{self.input}/{self.cache_read}/{self.cache_write}/{self.output}"


@dataclass(frozen=True)
class Entry:
    """One request and its response."""

    response_id: str
    kind: Kind
    model: str
    fast: bool
    tokens: Tokens
    # The part of `tokens.cache_write` that was written for an hour.
    hour_write: int
    # The part of `tokens.output` that is reasoning.
    reasoning: int


def total(entries: Iterable[Entry]) -> Tokens:
    return sum((entry.tokens for entry in entries), Tokens())
