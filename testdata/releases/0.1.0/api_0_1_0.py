"""Uses every public name and parameter of ctxrot_dspy 0.1.0."""

import copy
import pickle
from pathlib import Path
from typing import Any

import dspy
from ctxrot_dspy import CtxRotCallback, analyze_session, run_deep_analysis


def run(api_base: str) -> None:
    """Needs an empty current folder, and a server that answers "A reply." to 100 input tokens."""
    lm = dspy.LM(
        "openai/gpt-4o-mini", model_type="chat", api_base=api_base, api_key="dummy", cache=False
    )
    recorders: list[CtxRotCallback] = [
        CtxRotCallback(),
        copy.deepcopy(CtxRotCallback("positional", True)),
        pickle.loads(pickle.dumps(CtxRotCallback(path=Path("named"), store_content=True))),
    ]
    for recorder in recorders:
        with dspy.context(callbacks=[recorder]):
            lm("A question.")
    [log] = Path("named").glob("*.jsonl")

    default: dict[str, Any] = analyze_session()
    assert default["has_content"] is False
    assert [row["prompt_tokens"] for row in default["efficiency"]] == [100]
    assert analyze_session(None, "positional")["has_content"] is True
    assert analyze_session(session=log.stem, path=Path("named"))["session"]["id"] == log.stem
    assert analyze_session(log)["session"]["id"] == log.stem

    Path("keys.env").write_text(f"OPENAI_API_BASE={api_base}\n")
    deep: dict[str, Any] = run_deep_analysis(
        session=log.stem,
        path="named",
        query="Why?",
        model="openai/gpt-4o",
        sub_model="openai/gpt-4o-mini",
        max_iters=2,
        max_calls=1,
        max_cost=5.0,
        api_key="dummy",
        api_base=api_base,
        env_file=Path("keys.env"),
        yes=True,
    )
    assert deep["session_id"] == log.stem
    assert "A reply." in deep["report"]
    positional = run_deep_analysis(log.stem, Path("named"), api_base=api_base, yes=True)
    assert positional["session_id"] == log.stem

    try:
        analyze_session("absent")
    except RuntimeError as error:
        assert "absent" in str(error)
    else:
        raise AssertionError("an absent session should raise RuntimeError")
