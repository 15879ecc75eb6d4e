"""Edits the settings that DSPy keeps for the current thread or task.

They are the only state that every release hands on to the workers of `dspy.Parallel`.
`dspy.context` won't do: DSPy 3.1 ends callbacks in the order it started them, and contexts left
out of order would freeze the program's settings.
"""

from typing import Any

from dspy.dsp.utils.settings import thread_local_overrides


def get(name: str) -> Any:
    return thread_local_overrides.get().get(name)


def put(name: str, value: Any) -> None:
    """Sets one override, or removes it if the value is None."""
    current = thread_local_overrides.get()
    changed = type(current)(current)
    if value is None:
        changed.pop(name, None)
    else:
        changed[name] = value
    thread_local_overrides.set(changed)
