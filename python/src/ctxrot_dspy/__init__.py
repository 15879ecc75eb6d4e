"""Record DSPy programs for ctxrot, and get its analyses as dicts."""

from ._binary import analyze_session, run_deep_analysis
from ._callback import CtxRotCallback

__all__ = ["CtxRotCallback", "analyze_session", "run_deep_analysis"]
