"""Programs and scripts that suit both DSPy generations."""

import json
import re
from dataclasses import replace

import dspy
from scripted_server import Answer

# DSPy 3.1 spells a ReAct step out in text. Later releases use native tool calls.
NATIVE_TOOLS = hasattr(dspy, "lm15")


def search(query: str) -> str:
    """Looks something up."""
    if query == "forbidden":
        raise PermissionError("may not search for forbidden")
    return f"résumé of {query}"


def step(thought, query, tool="search"):
    if NATIVE_TOOLS:
        return Answer({"next_thought": thought}, tool=(tool, {"query": query}))
    arguments = json.dumps({"query": query})
    return Answer({"next_thought": thought, "next_tool_name": tool, "next_tool_args": arguments})


def run_react(server, steps, tools=(search,)):
    """Runs the steps and a closing call. Call n has 1000n tokens in, 100n cached, and 10n out."""
    if NATIVE_TOOLS:
        closing = Answer({"next_thought": "Enough."}, tool=("submit", {"answer": "unknown"}))
    else:
        closing = Answer({"reasoning": "Enough.", "answer": "unknown"})
    numbered = enumerate([*steps, closing], 1)
    server.script(
        *(replace(each, tokens=(1000 * n, 10 * n), cached_tokens=100 * n) for n, each in numbered)
    )
    agent = dspy.ReAct("question -> answer", tools=list(tools), max_iters=len(steps))
    return agent(question="Who built the bridge?")


def echo_number(request):
    """Answers a prompt that holds `#n` with `reply n`, and bills n input tokens for it."""
    number = int(re.findall(r"#(\d+)", str(request["messages"][-1]["content"]))[-1])
    return Answer({"answer": f"reply {number}"}, tokens=(number, 1))


def input_tokens(events):
    return [event["usage"]["input_tokens"] for event in events if event["type"] == "model_call"]


class Questions(dspy.Module):
    """Asks one predictor several things."""

    def __init__(self):
        self.predict = dspy.Predict("question -> answer")

    def forward(self, questions):
        return [self.predict(question=question) for question in questions][-1]

    async def aforward(self, questions):
        return [await self.predict.acall(question=question) for question in questions][-1]
