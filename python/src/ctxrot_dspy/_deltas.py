"""Stores a prompt as the difference from an earlier one that it extends."""

from collections import deque
from typing import NamedTuple

from ._values import Json, as_text

_REMEMBERED_PROMPTS = 16


class _Prompt(NamedTuple):
    call_id: str
    messages: list[Json]
    was_sent: bool


class RecentPrompts:
    """The latest prompts of one context."""

    def __init__(self) -> None:
        self._prompts: deque[_Prompt] = deque(maxlen=_REMEMBERED_PROMPTS)

    def encode(self, call_id: str, messages: list[Json], was_sent: bool) -> Json:
        """The call's `prompt` member. Later prompts may name this one as their base."""
        # Failed and cached calls never enter a reader's context, so a real one can't extend them.
        bases = [prompt for prompt in reversed(self._prompts) if prompt.was_sent or not was_sent]
        self._prompts.append(_Prompt(call_id, messages, was_sent))
        base = max(bases, key=lambda base: _shared_start(base.messages, messages), default=None)
        if base is None or not _extends(base.messages, messages):
            return {"messages": messages}
        keep, keep_chars = _shared_start(base.messages, messages)
        rest = messages[keep:]
        if keep_chars:
            rest[0] = {**rest[0], "content": rest[0]["content"][keep_chars:]}
        return {"base": base.call_id, "keep": keep, "keep_chars": keep_chars, "messages": rest}


def _shared_start(old: list[Json], new: list[Json]) -> tuple[int, int]:
    """How many whole messages both begin with, and how many code points of the next."""
    for index, (before, after) in enumerate(zip(old, new, strict=False)):
        if before != after:
            return index, _shared_chars(before.get("content"), after.get("content"))
    return min(len(old), len(new)), 0


def _shared_chars(old: object, new: object) -> int:
    if not (isinstance(old, str) and isinstance(new, str)):
        return 0
    # Bisecting compares at the speed of C, which matters for a prompt of a megabyte.
    low, high = 0, min(len(old), len(new))
    while low < high:
        middle = (low + high + 1) // 2
        if new.startswith(old[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low


def _extends(old: list[Json], new: list[Json]) -> bool:
    """Whether `new` carries on the conversation in `old`, rather than asking something else.

    DSPy's loops don't only append: they move a closing reminder and rewrite a turn counter. So a
    little may be lost, if at least twice as much is kept and twice as much is added.
    """
    if _instructions(old) != _instructions(new) or _shared_start(old, new) == (0, 0):
        return False
    before, after = _lines(old), _lines(new)
    kept_lines = set(after)
    lost = sum(len(line) for line in before if line not in kept_lines)
    kept = sum(map(len, before)) - lost
    added = sum(map(len, after)) - kept
    grew_in_place = bool(before) and "".join(after).startswith("".join(before))
    return added > 0 and (grew_in_place or 2 * lost <= min(kept, added))


def _is_instruction(message: Json) -> bool:
    return message["role"] in ("system", "developer")


def _instructions(messages: list[Json]) -> list[Json]:
    return [message for message in messages if _is_instruction(message)]


def _lines(messages: list[Json]) -> list[str]:
    return [
        line
        for message in messages
        if not _is_instruction(message)
        for name in ("content", "tool_calls")
        for line in as_text(message.get(name) or "").splitlines()
    ]
