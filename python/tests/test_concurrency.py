import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import dspy
import pytest
from programs import Questions, echo_number, input_tokens

RUNS = [[10 * run + 1, 10 * run + 2] for run in range(1, 5)]
QUESTIONS = [[f"#{number}" for number in run] for run in RUNS]


@pytest.fixture(autouse=True)
def overlapping_calls(server, record):
    """Holds each answer until every run has a request in flight."""
    record(store_content=True)
    barrier = threading.Barrier(len(RUNS), timeout=60)

    def answer(request):
        barrier.wait()
        return echo_number(request)

    server.answer = answer


def assert_one_session_for_each_run(logs):
    assert sorted(map(input_tokens, logs.sessions())) == RUNS
    for start, *calls, end in logs.sessions():
        assert (start["name"], end["state"]) == ("Questions", "completed")
        for call in calls:
            assert f"reply {call['usage']['input_tokens']}" in call["completion"]


def run_together(start):
    async def gather():
        await asyncio.gather(*map(start, QUESTIONS))

    asyncio.run(gather())


def test_threads(logs):
    with ThreadPoolExecutor(len(RUNS)) as pool:
        list(pool.map(Questions(), QUESTIONS))
    assert_one_session_for_each_run(logs)


def test_tasks(logs):
    run_together(Questions().acall)
    assert_one_session_for_each_run(logs)


def test_asyncify(logs):
    run_together(dspy.asyncify(Questions()))
    assert_one_session_for_each_run(logs)


def test_streamify(server, logs):
    program = dspy.streamify(Questions())

    async def consume(questions):
        return [chunk async for chunk in program(questions=questions)]

    run_together(consume)
    assert [request["stream"] for request in server.requests] == [True] * 8
    assert_one_session_for_each_run(logs)


def run_parallel(module):
    parallel = dspy.Parallel(num_threads=len(RUNS), disable_progress_bar=True)
    return parallel([(module, {"questions": questions}) for questions in QUESTIONS])


def test_parallel_outside_a_module(logs):
    run_parallel(Questions())
    assert_one_session_for_each_run(logs)


@pytest.mark.parametrize("disable_history", [False, True])
def test_parallel_inside_a_module_stays_in_its_session(server, logs, disable_history):
    class FanOut(dspy.Module):
        def forward(self):
            return run_parallel(Questions())

    with dspy.context(disable_history=disable_history):
        FanOut()()
    assert logs.events()[0]["name"] == "FanOut"
    assert sorted(input_tokens(logs.events())) == [number for run in RUNS for number in run]
    assert [call["id"] for call in logs.events("model_call")] == [f"c{n}" for n in range(1, 9)]
    received = [request["messages"] for request in server.requests]
    assert sorted(logs.exported_prompts(), key=last_content) == sorted(received, key=last_content)


def last_content(messages):
    return messages[-1]["content"]
