import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import dspy
import pytest
from programs import NATIVE_TOOLS, echo_number, search
from scripted_server import Answer


class InProcessInterpreter:
    """Runs the scripted code directly, where DSPy has no interpreter that works without Deno."""

    def __init__(self):
        self.tools = {}

    def start(self):
        pass

    def execute(self, code, variables=None):
        exec(code, {**self.tools, **(variables or {})})
        return "done"

    def shutdown(self):
        pass


def make_rlm(iterations, **options):
    if hasattr(dspy, "LocalInterpreter"):
        options.update(max_iters=iterations, interpreter_factory=dspy.LocalInterpreter)
    else:
        options.update(max_iterations=iterations, interpreter=InProcessInterpreter())
    return dspy.RLM("base -> answer", **options)


def action(code):
    thought = "The input says too little by itself, so I will ask the smaller model about it first."
    return Answer({"plan" if NATIVE_TOOLS else "reasoning": thought, "code": code})


def is_sub_query(request):
    return len(request["messages"]) == 1


def test_the_tree_of_actions_and_sub_queries(server, record, logs):
    record(store_content=True)
    main_calls = iter(
        [
            action('llm_query("#1")'),
            action('llm_query_batched(["#2", "#3"])'),
            action("unused = 1"),
            Answer({"answer": "42"}),
        ]
    )
    server.answer = lambda r: echo_number(r) if is_sub_query(r) else next(main_calls)
    assert make_rlm(3)(base="0").answer == "42"
    assert logs.events()[0]["name"] == "RLM"
    calls = logs.exported_calls()
    assert [(call["call_type"], call["iteration"], call["parent_seq"]) for call in calls] == [
        ("action", 1, None),
        ("sub_query", 1, 1),
        ("action", 2, None),
        ("sub_query", 2, 3),
        ("sub_query", 2, 3),
        ("action", 3, None),
        (None, None, None),
    ]
    actions = [call for call in logs.events("model_call") if call.get("call_type") == "action"]
    assert [call["prompt"].get("base") for call in actions] == [None, "c1", "c3"]
    received = [request["messages"] for request in server.requests if not is_sub_query(request)]
    assert [prompt for prompt in logs.exported_prompts() if len(prompt) > 1] == received


def on_threads(bases):
    with ThreadPoolExecutor(len(bases)) as pool:
        list(pool.map(lambda base: make_rlm(1)(base=base), bases))


def on_one_event_loop(bases):
    async def gather():
        await asyncio.gather(*(make_rlm(1).acall(base=base) for base in bases))

    asyncio.run(gather())


# An event loop runs one batch at a time, so only two sub-queries can overlap there.
@pytest.mark.parametrize(("run_all", "overlapping"), [(on_threads, 4), (on_one_event_loop, 2)])
def test_concurrent_batches_stay_with_their_runs(server, record, logs, run_all, overlapping):
    record(store_content=True)
    barrier = threading.Barrier(overlapping, timeout=60)

    def answer(request):
        if is_sub_query(request):
            barrier.wait()
            return echo_number(request)
        if "llm_query" in request["messages"][0]["content"]:
            return action('llm_query_batched([f"#{base}1", f"#{base}2"])')
        return Answer({"answer": "42"})

    server.answer = answer
    run_all(["777", "888"])
    assert len(logs.sessions()) == 2
    for _, first, *batch, _, _ in logs.sessions():
        base = 7770 if "777" in str(first["prompt"]) else 8880
        assert sorted(call["usage"]["input_tokens"] for call in batch) == [base + 1, base + 2]
        assert [call["parent"] for call in batch] == ["c1", "c1"]


@pytest.mark.skipif(not NATIVE_TOOLS, reason="an RLM calls its tools without callbacks")
def test_a_tool_that_the_code_calls_is_logged(server, record, logs):
    record(store_content=True)
    server.script(action('SUBMIT(answer=search("bridges"))'))
    assert make_rlm(1, tools=[search])(base="0").answer == "résumé of bridges"
    [call] = logs.events("tool_call")
    assert (call["name"], call["input"]) == ("search", {"query": "bridges"})


@pytest.mark.skipif(not NATIVE_TOOLS, reason="an RLM's code can't use DSPy")
def test_a_predictor_in_the_code_is_one_sub_query(server, record, logs):
    record()
    code = 'import dspy\nSUBMIT(answer=dspy.Predict("question -> answer")(question="?").answer)'
    server.script(action(code), Answer({"answer": "42"}, tokens=(7, 1)))
    assert make_rlm(1)(base="0").answer == "42"
    _, sub_query = logs.events("model_call")
    assert (sub_query["call_type"], sub_query["parent"]) == ("sub_query", "c1")
    assert sub_query["usage"]["input_tokens"] == 7
