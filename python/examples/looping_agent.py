"""Records a ReAct agent that gets stuck, and asks ctxrot when that began.

A script on a loopback port plays the model, so this needs no network and no key. It needs the
ctxrot binary, and leaves a log in `.ctxrot/` under the current folder.
"""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

# Keeps LiteLLM from fetching its price table when it is imported.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

import dspy
from ctxrot_dspy import CtxRotCallback, analyze_session

STUCK = ("That did not give the year, so I will search the archive for it again.", "opening year")
STEPS = [
    ("First I need to know which bridge crosses the river at Alder Ford.", "Alder Ford bridge"),
    ("Its builder's biography may mention when work finished.", "builder biography"),
    *[STUCK] * 4,
]


def search(query: str) -> str:
    """Searches the town archive."""
    return f"The archive has nothing on {query}."


def step_message(thought: str, query: str, native_tools: bool) -> dict[str, Any]:
    if native_tools:
        return tool_message(thought, "search", {"query": query})
    arguments = json.dumps({"query": query})
    return field_message(next_thought=thought, next_tool_name="search", next_tool_args=arguments)


def answer_message(native_tools: bool) -> dict[str, Any]:
    if native_tools:
        return tool_message("Out of turns.", "submit", {"answer": "unknown"})
    return field_message(reasoning="Out of turns.", answer="unknown")


def tool_message(thought: str, name: str, arguments: dict[str, str]) -> dict[str, Any]:
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {
        "content": f"<next_thought>{thought}</next_thought>",
        "tool_calls": [{"id": os.urandom(4).hex(), "type": "function", "function": function}],
    }


def field_message(**fields: str) -> dict[str, Any]:
    return {"content": "\n\n".join(f"[[ ## {name} ## ]]\n{text}" for name, text in fields.items())}


class ScriptedModel(BaseHTTPRequestHandler):
    """Answers DSPy 3.1 in text fields, and later releases with native tool calls."""

    steps = iter(STEPS)

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"]))
        native_tools = "tools" in json.loads(request)
        step = next(self.steps, None)
        message = step_message(*step, native_tools) if step else answer_message(native_tools)
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": "stop"}
        usage = {"prompt_tokens": len(request) // 4, "completion_tokens": len(str(message)) // 4}
        body = json.dumps({"model": "gpt-4o-mini", "choices": [choice], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Stays quiet."""


def main() -> None:
    server = HTTPServer(("127.0.0.1", 0), ScriptedModel)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    base = f"http://127.0.0.1:{server.server_port}/v1"
    lm = dspy.LM("openai/gpt-4o-mini", model_type="chat", api_base=base, api_key="-", cache=False)

    dspy.configure(lm=lm, callbacks=[CtxRotCallback(store_content=True)])
    agent = dspy.ReAct("question -> answer", tools=[search], max_iters=len(STEPS))
    agent(question="When did the bridge at Alder Ford open?")

    report = analyze_session()
    for row in report["repetition"]:
        print(f"call {row['seq']}: overlap with the call before {row['ngram_jaccard']:.2f}")
    print(f"The agent began to repeat itself at call {report['summary']['onset_iteration']}.")


if __name__ == "__main__":
    main()
