"""Puts the events of one session into its log, from any thread."""

import asyncio
import threading
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ._deltas import RecentPrompts
from ._log import Log
from ._messages import RequestedTool
from ._values import Json

_MAX_AWAITED_TOOLS = 1000


class _Strand(NamedTuple):
    """A sequence of calls that can't overlap."""

    agent: str | None
    thread: int
    task: int


class _AwaitedTool(NamedTuple):
    strand: _Strand
    tool: RequestedTool


class Session:
    """Numbers model calls, and relates each to the earlier ones.

    A native tool call is normally logged when it has run. One that DSPy never runs (an unknown
    tool, or one that the program calls itself) is logged when its strand moves on.
    """

    def __init__(self, folder: Path, store_content: bool) -> None:
        self.store_content = store_content
        self._log = Log(folder)
        self.id = self._log.session
        self._lock = threading.RLock()
        self._model_calls = 0
        self._prompts: defaultdict[tuple[str | None, bool], RecentPrompts]
        self._prompts = defaultdict(RecentPrompts)
        self._awaited: list[_AwaitedTool] = []

    def start(self, name: str) -> None:
        members = {"name": name, "framework": "dspy", "cwd": str(Path.cwd())}
        self._log.append("session_start", time.time(), members)

    def model_call(
        self, started: float, members: Json, prompt: list[Json] | None, tools: list[RequestedTool]
    ) -> str:
        """Logs a finished call, and returns its id."""
        strand = _current_strand(members["agent"])
        with self._lock:
            self._log_unrun([each for each in self._awaited if each.strand == strand])
            self._model_calls += 1
            call_id = f"c{self._model_calls}"
            members = {"id": call_id, **members}
            if prompt is not None:
                context = (members["agent"], members.get("call_type") == "sub_query")
                was_sent = not (members["cached"] or members["error"])
                members["prompt"] = self._prompts[context].encode(call_id, prompt, was_sent)
            self._log.append("model_call", started, members)
            self._awaited += [_AwaitedTool(strand, tool) for tool in tools]
            self._log_unrun(self._awaited[:-_MAX_AWAITED_TOOLS])
        return call_id

    def tool_started(self, name: str, agent: str | None) -> None:
        strand = _current_strand(agent)
        with self._lock:
            matches = [each for each in self._awaited if each.tool.name == name]
            if matches:
                self._awaited.remove(min(matches, key=lambda each: each.strand != strand))

    def tool_call(self, started: float, members: Json) -> None:
        with self._lock:
            self._log.append("tool_call", started, members)

    def end(self, error: str | None) -> None:
        state = "errored" if error else "completed"
        with self._lock:
            self._log_unrun(list(self._awaited))
            self._log.append("session_end", time.time(), {"state": state, "error": error})

    def _log_unrun(self, unrun: list[_AwaitedTool]) -> None:
        for each in unrun:
            self._awaited.remove(each)
            arguments = each.tool.arguments if self.store_content else None
            members = {"name": each.tool.name, "agent": each.strand.agent, "input": arguments}
            self._log.append("tool_call", time.time(), members)


def _current_strand(agent: str | None) -> _Strand:
    try:
        task = asyncio.current_task()
    except RuntimeError:
        task = None
    return _Strand(agent, threading.get_ident(), id(task))
