import subprocess
import sys
from pathlib import Path

import dspy
import pytest
from ctxrot_dspy import analyze_session
from programs import NATIVE_TOOLS, run_react, step
from scripted_server import Answer

LOOP = [
    step("First find out which bridge the question is about 🌉.", "bridges"),
    step("Old council minutes could name a contractor.", "minutes"),
    *[step("Nothing useful came back, so I will try the same search once more.", "builder")] * 4,
]
native_only = pytest.mark.skipif(not NATIVE_TOOLS, reason="ReAct has no native tool calls")


def test_a_loop_reaches_analyze_with_its_onset_and_tokens(server, record):
    record(store_content=True)
    assert run_react(server, LOOP).answer == "unknown"
    report = analyze_session()
    assert report["summary"]["onset_iteration"] == 4
    assert report["summary"]["max_repetition"] == 1
    assert report["summary"]["terminal_state"] == "completed"
    tokens = [(row["prompt_tokens"], row["completion_tokens"]) for row in report["efficiency"]]
    assert tokens == [(1000 * n, 10 * n) for n in range(1, 8)]


def test_a_model_call_has_disjoint_buckets_and_a_cost(server, record, logs):
    record()
    run_react(server, LOOP[:1])
    assert logs.events()[0]["name"] == "ReAct"
    call = logs.events("model_call")[0]
    assert call["model"] == "openai/gpt-4o-mini"
    assert call["usage"] == {
        "input_tokens": 900,
        "output_tokens": 10,
        "cache_read_tokens": 100,
        "cache_write_tokens": 0,
    }
    assert call["cost_usd"] == pytest.approx((900 * 0.15 + 100 * 0.075 + 10 * 0.6) / 1e6)
    assert isinstance(call["duration_ms"], int)


def test_deltas_rebuild_the_prompts_that_the_server_received(server, record, logs):
    record(store_content=True)
    run_react(server, LOOP)
    assert logs.exported_prompts() == [request["messages"] for request in server.requests]
    bases = [call["prompt"].get("base") for call in logs.events("model_call")]
    # DSPy 3.1 closes with another predictor, which has a system prompt of its own.
    assert bases == [None, "c1", "c2", "c3", "c4", "c5", "c6" if NATIVE_TOOLS else None]


def test_tool_calls_have_sizes_and_errors(server, record, logs):
    record(store_content=True)
    run_react(server, [step("Look.", "bridges"), step("Pry.", "forbidden")])
    found, refused = [call for call in logs.events("tool_call") if call["name"] == "search"]
    assert (found["input"], found["output"]) == ({"query": "bridges"}, "résumé of bridges")
    assert found["result_bytes"] == 19
    assert refused["error"] == "PermissionError: may not search for forbidden"
    assert [event["type"] for event in logs.events()[1:5]] == ["model_call", "tool_call"] * 2


def test_no_text_is_stored_by_default(server, record, logs):
    record()
    run_react(server, [step("Ponder.", "bridges"), step("Pry.", "forbidden")])
    found, refused = logs.events("tool_call")[:2]
    assert (found["result_bytes"], refused["error"]) == (19, "PermissionError")
    for word in ["bridge", "Ponder", "forbidden", "sumé", "unknown"]:
        assert word not in logs.text()
    report = analyze_session()
    assert report["repetition"] is None
    assert [row["prompt_tokens"] for row in report["efficiency"]] == [1000, 2000, 3000]


def test_a_model_call_inside_a_tool_belongs_to_a_subagent(server, record, logs):
    def expert(query: str) -> str:
        return dspy.Predict("question -> answer")(question=query).answer

    record()
    consult = step("Ask.", "bridges", tool="expert")
    closing = Answer({"reasoning": "So.", "answer": "Ada"}, tool=("submit", {"answer": "Ada"}))
    server.script(consult, Answer({"answer": "Ada"}), closing)
    dspy.ReAct("question -> answer", tools=[expert], max_iters=1)(question="Who?")
    assert [call.get("agent") for call in logs.events("model_call")] == [None, "expert", None]
    assert "agent" not in logs.events("tool_call")[0]


@native_only
def test_a_native_call_that_never_runs_is_logged_once(server, record, logs):
    record(store_content=True)
    run_react(server, [step("Guess.", "x", tool="invented"), step("Look.", "y")])
    names = [event.get("id") or event["name"] for event in logs.events()[1:-1]]
    assert names == ["c1", "invented", "c2", "search", "c3", "submit"]
    assert logs.events("tool_call")[0]["input"] == {"query": "x"}


def test_the_example_finds_its_loop():
    example = Path(__file__).parents[1] / "examples/looping_agent.py"
    output = subprocess.check_output([sys.executable, example], text=True)
    assert output.splitlines()[-1] == "The agent began to repeat itself at call 4."


@native_only
def test_a_loop_of_native_calls_alone_is_found(server, record):
    record(store_content=True)
    queries = ["bridges of the town", "old council minutes", *["who built the bridge"] * 2]
    run_react(server, [Answer(tool=("search", {"query": query})) for query in queries])
    assert analyze_session()["summary"]["onset_iteration"] == 4
