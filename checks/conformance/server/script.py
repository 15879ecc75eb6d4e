"""What the model says next."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from conformance.server.request import CHARACTERS_PER_TOKEN, canonical, count_tokens
from conformance.server.tally import Kind


@dataclass(frozen=True)
class ToolCall:
    name: str
    # Text is for the tools of the Responses protocol that take free-form input.
    arguments: dict[str, Any] | str
    namespace: str | None = None


@dataclass(frozen=True)
class Reply:
    text: str = ""
    call: ToolCall | None = None
    reasoning: str = ""

    @property
    def reasoning_tokens(self) -> int:
        return count_tokens(self.reasoning)

    @property
    def tokens(self) -> int:
        tokens = count_tokens(self.text) + self.reasoning_tokens
        if self.call:
            tokens += count_tokens(self.call.name + canonical(self.call.arguments))
        return tokens


# A reply that is worded only when it is asked for, so that it can depend on what came before.
LateReply = Callable[[], Reply]


class Script:
    """A queue of replies for each kind of request, so that a side request takes no other's."""

    def __init__(self) -> None:
        self._queues: dict[Kind, deque[Reply | LateReply]] = defaultdict(deque)
        self._defaults: dict[Kind, Reply] = {}

    def add(self, kind: Kind, *replies: Reply | LateReply) -> None:
        self._queues[kind].extend(replies)

    def set_default(self, kind: Kind, reply: Reply) -> None:
        """Gives this reply whenever the queue is empty."""
        self._defaults[kind] = reply

    def take(self, kind: Kind) -> Reply | None:
        queue = self._queues[kind]
        if not queue:
            return self._defaults.get(kind)
        reply = queue.popleft()
        return reply() if callable(reply) else reply

    def is_finished(self) -> bool:
        return not any(self._queues.values())


def filler(tokens: int) -> str:
    """Text of this size. Its sentences differ, since a client may take repetition for a loop."""
    length = tokens * CHARACTERS_PER_TOKEN
    sentences = [f"Order {n} has {n * 7919 % 1009} items. " for n in range(length // 20 + 1)]
    return "".join(sentences)[:length]
