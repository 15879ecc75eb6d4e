"""One short story in each of the other formats, so that one test can hold them all to it.

The agent reads a.py, runs the tests three times with the same error, reads a.py again, looks at
a file outside its project, and answers: 7 turns, of 10,000 to 16,000 tokens.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FOLDER = Path(__file__).parent / "formats"
PROJECT = "/home/ada/shop"
PROMPT = "Why do the totals fail?"
SOURCE = "\n".join(f"total_{n} = round(price_{n} * rate)" for n in range(80))
ERROR = "ModuleNotFoundError: no module named 'decimal_rounding'"


@dataclass
class Turn:
    number: int
    path: str | None = None
    command: str | None = None

    @property
    def context(self) -> int:
        return 9000 + 1000 * self.number

    @property
    def cached(self) -> int:
        return 0 if self.number == 1 else self.context - 1000

    @property
    def time(self) -> str:
        return f"2026-03-02T10:00:{5 * self.number:02}Z"

    @property
    def call(self) -> str:
        return f"call_{self.number}"

    @property
    def text(self) -> str:
        return [
            "",
            "Reading.",
            "Testing.",
            "Once more.",
            "Again.",
            "Hm.",
            "Next door.",
            "Found it.",
        ][self.number]

    @property
    def tool(self) -> tuple[str, Json] | None:
        if self.path:
            return "read", {"path": self.path}
        return ("bash", {"command": self.command}) if self.command else None

    @property
    def result(self) -> str:
        return ERROR if self.command else SOURCE


TURNS = [
    Turn(1, path="a.py"),
    *(Turn(number, command="pytest") for number in (2, 3, 4)),
    Turn(5, path="a.py"),
    Turn(6, path="/home/ada/billing/b.py"),
    Turn(7),
]
START = "2026-03-02T10:00:00Z"


def write(name: str, records: list[Json]) -> None:
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / name).write_text("".join(json.dumps(record) + "\n" for record in records))


def codex() -> None:
    def line(kind: str, time: str, **payload: Any) -> Json:
        return {"timestamp": time, "type": kind, "payload": payload}

    def message(role: str, text: str, time: str) -> Json:
        return line("response_item", time, type="message", role=role, content=[{"text": text}])

    lines = [
        line("session_meta", START, id="codex-story", cwd=PROJECT),
        line("turn_context", START, model="gpt-5.4", cwd=PROJECT),
        message("user", "The current date is 2 March.", START),
        message("user", PROMPT, START),
        line("event_msg", START, type="user_message", message=PROMPT),
    ]
    for turn in TURNS:
        lines.append(message("assistant", turn.text, turn.time))
        if turn.tool:
            arguments = json.dumps({"cmd": turn.command or f"cat {turn.path}"})
            call = {"name": "exec_command", "arguments": arguments, "call_id": turn.call}
            status = f"Process exited with code {int(bool(turn.command))}"
            output = f"Wall time: 0.{turn.number} seconds\n{status}\nOutput:\n{turn.result}"
            lines.append(line("response_item", turn.time, type="function_call", **call))
            lines.append(
                line(
                    "response_item",
                    turn.time,
                    type="function_call_output",
                    call_id=turn.call,
                    output=output,
                )
            )
        last = {
            "input_tokens": turn.context,
            "cached_input_tokens": turn.cached,
            "output_tokens": 50,
        }
        total = {"input_tokens": sum(each.context for each in TURNS[: turn.number])}
        info = {
            "last_token_usage": last,
            "total_token_usage": total,
            "model_context_window": 258_400,
        }
        lines += [line("event_msg", turn.time, type="token_count", info=info)] * 2
    write("codex.jsonl", lines)


def gemini() -> None:
    header = {"sessionId": "gemini-story", "projectHash": "0" * 8, "startTime": START}
    prompt = {"id": "m0", "timestamp": START, "type": "user", "content": PROMPT}
    lines: list[Json] = [header, prompt]
    messages: list[Json] = [prompt]
    for turn in TURNS:
        tokens = {
            "input": turn.context,
            "cached": turn.cached,
            "output": 40,
            "thoughts": 10,
            "tool": 0,
        }
        message: Json = {"id": f"m{turn.number}", "timestamp": turn.time, "type": "gemini"}
        message |= {"content": turn.text, "tokens": tokens, "model": "gemini-2.5-pro"}
        lines.append(message)
        if turn.tool:
            name = "run_shell_command" if turn.command else "read_file"
            output = turn.result + ("\nExit Code: 1" if turn.command else "")
            result = [
                {
                    "functionResponse": {
                        "id": turn.call,
                        "name": name,
                        "response": {"output": output},
                    }
                }
            ]
            call = {
                "id": turn.call,
                "name": name,
                "args": turn.tool[1],
                "status": "success",
                "result": result,
            }
            message = message | {"toolCalls": [call]}
            lines += [
                message,
                {
                    "id": f"r{turn.number}",
                    "timestamp": turn.time,
                    "type": "user",
                    "content": result,
                },
            ]
        lines.append({"$set": {"lastUpdated": turn.time}})
        messages.append(message)
    write("gemini.jsonl", lines)
    (FOLDER / "gemini.json").write_text(
        json.dumps(header | {"messages": messages}, indent=2) + "\n"
    )


def pi() -> None:
    messages: list[tuple[str, Json]] = [
        (START, {"role": "user", "content": [{"type": "text", "text": PROMPT}]})
    ]
    for turn in TURNS:
        content: list[Json] = [{"type": "text", "text": turn.text}]
        usage = {
            "input": turn.context - turn.cached,
            "cacheRead": turn.cached,
            "output": 50,
            "cost": {"total": 0.01},
        }
        messages.append(
            (
                turn.time,
                {"role": "assistant", "model": "gpt-5.5", "content": content, "usage": usage},
            )
        )
        if turn.tool:
            content.append(
                {
                    "type": "toolCall",
                    "id": turn.call,
                    "name": turn.tool[0],
                    "arguments": turn.tool[1],
                }
            )
            result = {
                "toolCallId": turn.call,
                "content": [{"text": turn.result}],
                "isError": bool(turn.command),
            }
            messages.append((turn.time, {"role": "toolResult"} | result))
    lines: list[Json] = [
        {"type": "session", "version": 3, "id": "pi-story", "timestamp": START, "cwd": PROJECT}
    ]
    for number, (time, message) in enumerate(messages):
        chain = {"id": f"e{number}", "parentId": f"e{number - 1}" if number else None}
        lines.append({"type": "message", "timestamp": time, "message": message} | chain)
    write("pi.jsonl", lines)


def stream() -> None:
    model = "claude-sonnet-4-6"
    lines: list[Json] = [{"type": "system", "subtype": "init", "cwd": PROJECT}]
    for turn in TURNS:
        content: list[Json] = [{"type": "text", "text": turn.text}]
        usage = {
            "input_tokens": turn.context - turn.cached,
            "cache_read_input_tokens": turn.cached,
            "output_tokens": 1,
        }
        message = {
            "id": f"msg_story{turn.number}",
            "model": model,
            "content": content,
            "usage": usage,
        }
        lines.append({"type": "assistant", "message": message, "parent_tool_use_id": None})
        if turn.tool:
            content.append(
                {
                    "type": "tool_use",
                    "id": turn.call,
                    "name": turn.tool[0].title(),
                    "input": turn.tool[1],
                }
            )
            result = {
                "type": "tool_result",
                "tool_use_id": turn.call,
                "content": turn.result,
                "is_error": bool(turn.command),
            }
            lines.append({"type": "user", "message": {"content": [result]}, "timestamp": turn.time})
    totals = {"inputTokens": 16_000, "cacheReadInputTokens": 75_000, "outputTokens": 350}
    by_model = {model: totals | {"costUSD": 0.07575, "contextWindow": 200_000}}
    lines.append(
        {"type": "result", "subtype": "success", "total_cost_usd": 0.07575, "modelUsage": by_model}
    )
    write("claude-stream.jsonl", [line | {"session_id": "stream-story"} for line in lines])


def windlass() -> None:
    rows: list[Json] = [
        {"node_type": "user", "content_json": json.dumps(PROMPT), "phase_name": "look"}
    ]
    for turn in TURNS:
        row: Json = {
            "node_type": "agent",
            "model": "anthropic/claude-sonnet-4.5",
            "request_id": f"gen-{turn.number}",
        }
        row |= {
            "tokens_in": turn.context,
            "tokens_out": 50,
            "cost": 0.04,
            "content_json": json.dumps(turn.text),
        }
        rows.append(row | {"phase_name": "look" if turn.number < 5 else "explain"})
        if turn.tool:
            function = {"name": turn.tool[0], "arguments": json.dumps(turn.tool[1])}
            rows[-1]["tool_calls_json"] = json.dumps([{"id": turn.call, "function": function}])
            metadata = {
                "tool_name": turn.tool[0],
                "tool_call_id": turn.call,
                "error": bool(turn.command),
            }
            rows.append({"node_type": "tool_result", "content": turn.result, "metadata": metadata})
    write(
        "windlass.jsonl",
        [
            row | {"session_id": "windlass-story", "timestamp": 1772445600.0 + n}
            for n, row in enumerate(rows)
        ],
    )


def opentraces() -> None:
    steps: list[Json] = [{"role": "user", "content": PROMPT}]
    for turn in TURNS:
        usage = {
            "input_tokens": turn.context - turn.cached,
            "cache_read_tokens": turn.cached,
            "output_tokens": 50,
        }
        step: Json = {
            "role": "agent",
            "call_type": "main",
            "token_usage": usage,
            "timestamp": turn.time,
        }
        steps.append(step | {"content": turn.text})
        if turn.tool:
            call = {"tool_call_id": turn.call, "tool_name": turn.tool[0], "input": turn.tool[1]}
            seen = {
                "source_call_id": turn.call,
                "content": turn.result,
                "error": ERROR if turn.command else None,
            }
            steps.append(step | {"tool_calls": [call], "observations": [seen]})
    trace = {
        "schema_version": "0.3.0",
        "trace_id": "t",
        "session_id": "trace-story",
        "timestamp_start": START,
    }
    numbered = [{"step_index": index} | step for index, step in enumerate(steps, 1)]
    write(
        "opentraces.jsonl",
        [trace | {"agent": {"name": "shop-agent", "model": "gpt-5.4"}, "steps": numbered}],
    )


def native() -> None:
    calls: list[Json] = []
    tools: list[Json] = []
    messages = json.dumps(
        [{"role": "system", "content": "Be brief."}, {"role": "user", "content": PROMPT}]
    )
    for turn in TURNS:
        counts = {
            "prompt_tokens": turn.context,
            "cache_read_tokens": turn.cached,
            "completion_tokens": 50,
        }
        call = {
            "seq": turn.number,
            "model": "openai/gpt-4o-mini",
            "started_at": turn.time,
            "cost": 0.001,
        }
        calls.append(call | counts | {"messages_json": messages, "completion": turn.text})
        if turn.tool:
            tool = {"id": turn.call, "after_seq": turn.number, "tool_name": turn.tool[0]}
            outcome = (
                {"error": ERROR, "output_text": ""} if turn.command else {"output_text": SOURCE}
            )
            tools.append(tool | outcome | {"input_json": json.dumps({"kwargs": turn.tool[1]})})
    session = {
        "id": "export-story",
        "started_at": START,
        "mode": "react",
        "terminal_state": "errored",
    }
    write(
        "ctxrot-export.jsonl",
        [{"ctxrot_version": "0.1.2", "session": session, "lm_calls": calls, "tool_calls": tools}],
    )


def log() -> None:
    lines: list[Json] = [{"type": "session_start", "time": START, "name": "ReAct", "cwd": PROJECT}]
    prompt: Json = {
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": PROMPT},
        ]
    }
    so_far = len(PROMPT)
    for turn in TURNS:
        usage = {
            "input_tokens": turn.context - turn.cached,
            "cache_read_tokens": turn.cached,
            "output_tokens": 50,
        }
        call = {
            "type": "model_call",
            "time": turn.time,
            "id": f"c{turn.number}",
            "model": "gpt-4o-mini",
        }
        lines.append(
            call | {"usage": usage, "duration_ms": 900, "prompt": prompt, "completion": turn.text}
        )
        more = [{"role": "user", "content": f" {turn.text}"}]
        prompt = {"base": f"c{turn.number}", "keep": 1, "keep_chars": so_far, "messages": more}
        so_far += len(more[0]["content"])
        if turn.tool:
            tool = {
                "type": "tool_call",
                "time": turn.time,
                "id": turn.call,
                "name": turn.tool[0],
                "input": turn.tool[1],
            }
            lines.append(tool | ({"error": ERROR} if turn.command else {"output": SOURCE}))
    lines.append({"type": "session_end", "time": TURNS[-1].time, "state": "completed"})
    write("ctxrot.jsonl", [{"ctxrot": 1, "session": "log-story"} | line for line in lines])


def rlm() -> None:
    """Not the story: an RLM run, with two actions, their sub-queries and a closing call."""
    calls = [
        ("action", 1, None, 1400, "Split the ledger by month, and ask about each part."),
        ("sub_query", 1, "c1", 5200, "January balances."),
        ("sub_query", 1, "c1", 4900, "February is one cent short."),
        ("action", 2, None, 1750, "Ask which February invoice is off."),
        ("sub_query", 2, "c4", 2100, "Invoice 2207."),
        (None, None, None, 1900, "Invoice 2207 is one cent short."),
    ]
    lines: list[Json] = [{"type": "session_start", "time": START, "name": "RLM"}]
    for number, (call_type, iteration, parent, tokens, completion) in enumerate(calls, 1):
        place = {"call_type": call_type, "iteration": iteration, "parent": parent}
        usage = {"input_tokens": tokens, "output_tokens": len(completion)}
        call = {"type": "model_call", "time": Turn(number).time, "id": f"c{number}", "usage": usage}
        model = "gpt-5.4-mini" if parent else "gpt-5.4"
        lines.append(call | place | {"model": model, "completion": completion})
    lines.append({"type": "session_end", "state": "completed"})
    write("../rlm.jsonl", [{"ctxrot": 1, "session": "ledger-audit"} | line for line in lines])


def write_all() -> None:
    for writer in (codex, gemini, pi, stream, windlass, opentraces, native, log, rlm):
        writer()
