"""Record DSPy programs for ctxrot, and get its analyses as dicts."""

from ._analysis import analyze_session, run_deep_analysis
from ._callback import CtxRotCallback
from ._store import CtxRotStore

__all__ = ["CtxRotCallback", "CtxRotStore", "analyze_session", "run_deep_analysis"]
