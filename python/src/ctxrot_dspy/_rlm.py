"""Follows the iterations of a `dspy.RLM`."""

import sys
import threading
import time
from dataclasses import dataclass
from typing import Any


@dataclass
class RlmRun:
    """The state of one call of an RLM."""

    module: Any
    iteration: int = 0
    action_id: str | None = None
    acted_at: float = 0.0
    thread: int = 0

    def acted(self, action_id: str) -> None:
        """Notes the action whose code this thread is about to run."""
        self.action_id = action_id
        self.acted_at = time.perf_counter()
        self.thread = threading.get_ident()

    def is_batching(self, prompt: object) -> bool:
        """Whether this run's thread waits in `llm_query_batched` for this very prompt.

        DSPy 3.1 gives batched sub-queries to bare threads, so nothing else ties them to their run.
        """
        frame = sys._current_frames().get(self.thread)
        while frame is not None:
            if frame.f_code.co_name == "llm_query_batched":
                return any(each is prompt for each in frame.f_locals.get("prompts", ()))
            frame = frame.f_back
        return False
