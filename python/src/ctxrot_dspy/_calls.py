"""Calls in progress: what each inherits from its caller, and what it logs when it ends."""

import time
from dataclasses import dataclass, replace
from typing import Any, Literal

import dspy

from ._billing import Bill, UsageTap, find_bill
from ._messages import read_prompt, read_reply
from ._rlm import RlmRun
from ._session import Session
from ._values import Json, as_text, plain


@dataclass(frozen=True)
class Scope:
    """Where in a session a call is made."""

    session: Session
    agent: str | None = None
    rlm: RlmRun | None = None
    call_type: Literal["action", "sub_query"] | None = None


class Call:
    """`scope` is the call's own, and `inner` is that of the calls that it makes."""

    def __init__(self, scope: Scope) -> None:
        self.scope = self.inner = scope
        self._started = time.time()
        self._clock = time.perf_counter()

    def finish(self, outputs: Any, error: str | None) -> None:
        """Logs the call, if it is of a kind that has an event."""

    def _duration_ms(self) -> int:
        return round((time.perf_counter() - self._clock) * 1000)


class ModuleCall(Call):
    def __init__(self, scope: Scope, module: Any, caller: Call | None) -> None:
        super().__init__(scope)
        self.run: RlmRun | None = None
        callers_run = caller.run if isinstance(caller, ModuleCall) else None
        if callers_run and module is callers_run.module.generate_action:
            callers_run.iteration += 1
            self.inner = replace(scope, call_type="action")
        elif callers_run and module is callers_run.module.extract:
            self.inner = replace(scope, rlm=None, call_type=None)
        elif isinstance(module, dspy.RLM) and scope.rlm is None:
            # All else that an RLM calls comes from its code, a nested RLM included.
            self.run = RlmRun(module)
            self.inner = replace(scope, rlm=self.run, call_type="sub_query")


class ToolCall(Call):
    def __init__(self, scope: Scope, tool: Any, inputs: Json) -> None:
        super().__init__(scope)
        self._name = str(tool.name)
        self._input = plain(inputs.get("kwargs", inputs)) if scope.session.store_content else None
        if scope.call_type != "sub_query":
            # Models that a tool calls have a context of their own.
            self.inner = replace(scope, agent=self._name)
        scope.session.tool_started(self._name, scope.agent)

    def finish(self, outputs: Any, error: str | None) -> None:
        session = self.scope.session
        members = {
            "name": self._name,
            "agent": self.scope.agent,
            "duration_ms": self._duration_ms(),
            "error": error,
            "input": self._input,
        }
        if not error:
            output = as_text(outputs)
            members["result_bytes"] = len(output.encode())
            members["output"] = output if session.store_content else None
        session.tool_call(self._started, members)


class ModelCall(Call):
    def __init__(
        self, scope: Scope, lm: Any, inputs: Json, call_id: str, caller: Call | None
    ) -> None:
        super().__init__(scope)
        self.lacks_usage = False
        self._lm = lm
        self._is_wrapper = False
        if isinstance(caller, ModelCall):
            caller._is_wrapper = True
        self._prompt = read_prompt(inputs) if scope.session.store_content else None
        self._tap = UsageTap.install(call_id) if dspy.settings.disable_history else None

    def finish(self, outputs: Any, error: str | None) -> None:
        if self._tap:
            self._tap.remove()
        # An LM that hands its work to another would count the same tokens twice.
        if self._is_wrapper:
            return
        scope, duration_ms = self.scope, self._duration_ms()
        bill = Bill() if error else find_bill(self._lm, outputs, self._tap)
        self.lacks_usage = not (error or bill.cached or bill.usage)
        reply = read_reply(outputs)
        members = {
            "model": str(self._lm.model),
            "agent": scope.agent,
            "usage": bill.usage,
            "cost_usd": bill.cost_usd,
            "cached": bill.cached or None,
            "duration_ms": duration_ms,
            "error": error,
        }
        if scope.rlm:
            members["call_type"] = scope.call_type
            members["iteration"] = scope.rlm.iteration or None
            members["parent"] = scope.rlm.action_id if scope.call_type == "sub_query" else None
        if scope.session.store_content and not error:
            members["completion"] = as_text(reply.text)
            members["reasoning"] = as_text(reply.reasoning) or None
        logged_id = scope.session.model_call(self._started, members, self._prompt, reply.tools)
        if scope.rlm and scope.call_type == "action":
            scope.rlm.acted(logged_id)
