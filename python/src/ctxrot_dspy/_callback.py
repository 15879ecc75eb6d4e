"""The DSPy callback, which finds each call's caller and session."""

import logging
import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import dspy
from dspy.utils.callback import BaseCallback

from . import _overrides
from ._calls import Call, ModelCall, ModuleCall, Scope, ToolCall
from ._log import DEFAULT_FOLDER, folder_of_database
from ._session import Session
from ._values import Json, as_text

_logger = logging.getLogger("ctxrot_dspy")


class _OpenCall(NamedTuple):
    call: Call
    is_outermost: bool
    previous_id: str | None


class CtxRotCallback(BaseCallback):  # type: ignore[misc]  # DSPy ships no types.
    """Writes a ctxrot log for each outermost module call, and never raises into the program.

    Args:
        path: The folder for the logs. It is made when the first one is written.
        store_content: Also store prompts, replies, tools' inputs and outputs, and the messages of
            exceptions. Repetition scores need this.
        db_path: The Python ctxrot's database, in place of `path`. The logs go in a folder beside
            it, and the file itself is never touched. A `path` that ends in `.db` means the same.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] = DEFAULT_FOLDER,
        store_content: bool = False,
        *,
        db_path: str | os.PathLike[str] | None = None,
    ) -> None:
        named = Path(path if db_path is None else db_path).expanduser().absolute()
        is_database = db_path is not None or (named.suffix == ".db" and not named.is_dir())
        self._folder = folder_of_database(named) if is_database else named
        self._last_session_id: str | None = None
        self._store_content = store_content
        # The override that holds the innermost open call's id. An id keeps settings picklable.
        self._setting = f"ctxrot_call_{uuid.uuid4().hex}"
        self._open: dict[str, _OpenCall] = {}
        self._warned: dict[str, object] = {}

    @property
    def session_id(self) -> str | None:
        """The id of the caller's run in progress, or else of the run that ended last."""
        current = self._open.get(_overrides.get(self._setting))
        return current.call.scope.session.id if current else self._last_session_id

    def __deepcopy__(self, memo: dict[int, Any]) -> "CtxRotCallback":
        # A copied LM or module must still write to the sessions in progress.
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # The folder of `runs.db` also ends in `.db`, and must not be taken for a database in turn.
        return type(self), (DEFAULT_FOLDER, self._store_content), {"_folder": self._folder}

    def on_module_start(self, call_id: str, instance: Any, inputs: Json) -> None:
        with self._never_raising():
            self._start(call_id, instance, inputs)

    def on_module_end(
        self, call_id: str, outputs: Any, exception: BaseException | None = None
    ) -> None:
        # DSPy 3.1 doesn't pass an interrupt or a cancellation, but one is then in flight.
        in_flight = sys.exc_info()[1]
        if exception is None and outputs is None and not isinstance(in_flight, Exception):
            exception = in_flight
        with self._never_raising():
            self._end(call_id, outputs, exception)

    # The instance says what a call is. The hook doesn't: DSPy 3.1 reports a custom LM as a module.
    on_lm_start = on_tool_start = on_module_start
    on_lm_end = on_tool_end = on_module_end

    def _start(self, call_id: str, instance: Any, inputs: Json) -> None:
        # A callback that is set both globally and on an instance hears of each call twice.
        if call_id in self._open:
            return
        previous_id = _overrides.get(self._setting)
        previous = self._open.get(previous_id)
        caller = previous.call if previous else self._batching_rlm(inputs.get("prompt"))
        if caller:
            scope = caller.inner
        elif isinstance(instance, dspy.Module | dspy.BaseLM):
            scope = Scope(Session(self._folder, self._store_content))
            with self._never_raising():
                scope.session.start(type(instance).__name__)
        else:
            return
        call: Call
        if isinstance(instance, dspy.BaseLM):
            call = ModelCall(scope, instance, inputs, call_id, caller)
        elif isinstance(instance, dspy.Tool):
            call = ToolCall(scope, instance, inputs)
        else:
            call = ModuleCall(scope, instance, caller)
        self._open[call_id] = _OpenCall(call, caller is None, previous_id)
        _overrides.put(self._setting, call_id)

    def _end(self, call_id: str, outputs: Any, exception: BaseException | None) -> None:
        if call_id not in self._open:
            return
        call, is_outermost, previous_id = self._open.pop(call_id)
        # An abandoned coroutine ends wherever it is collected, which may be inside another call.
        if _overrides.get(self._setting) == call_id:
            _overrides.put(self._setting, previous_id)
        error = None if exception is None else self._describe(exception)
        with self._never_raising():
            call.finish(outputs, error)
        if isinstance(call, ModelCall) and call.lacks_usage:
            self._warn_once("usage", "found no token usage for a model call; it is logged without")
        if is_outermost:
            self._last_session_id = call.scope.session.id
            call.scope.session.end(error)

    def _batching_rlm(self, prompt: object) -> Call | None:
        """The RLM call whose batch of sub-queries holds this prompt."""
        if not isinstance(prompt, str):
            return None
        batching = [
            (call.run.acted_at, call)
            for call, _, _ in self._open.copy().values()
            if isinstance(call, ModuleCall) and call.run and call.run.is_batching(prompt)
        ]
        # Of the runs that share an event loop's thread, the last to act is the one running code.
        return max(batching, key=lambda pair: pair[0])[1] if batching else None

    def _describe(self, exception: BaseException) -> str:
        """An exception's message counts as content, as it often quotes a prompt or a reply."""
        name = type(exception).__name__
        message = as_text(exception) if self._store_content else ""
        return f"{name}: {message}" if message else name

    @contextmanager
    def _never_raising(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._warn_once(type(error).__name__, f"could not record to {self._folder}: {error!r}")

    def _warn_once(self, topic: str, message: str) -> None:
        # `setdefault` is atomic. Logging, unlike `warnings`, can't be set to raise.
        mine = object()
        if self._warned.setdefault(topic, mine) is mine:
            _logger.warning("ctxrot %s", message)
