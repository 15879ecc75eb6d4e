"""Reads prompts and replies, in the shapes of either DSPy generation.

DSPy 3.1 passes OpenAI's messages and returns a list. Later releases pass a `Request` of typed
parts and return a `Response`. Both take a plain string too, and answer it with a list.
"""

import json
from typing import Any, NamedTuple

from ._values import Json, member, plain


class RequestedTool(NamedTuple):
    """A native tool call in a reply."""

    name: str
    arguments: Any


class Reply(NamedTuple):
    text: str
    reasoning: str
    tools: list[RequestedTool]


def read_prompt(inputs: Json) -> list[Json]:
    """A copy of an LM call's prompt, as OpenAI's chat messages."""
    prompt = inputs.get("prompt") or member(inputs, "options", "request")
    if hasattr(prompt, "messages"):
        messages = _request_messages(prompt)
    else:
        messages = inputs.get("messages") or [{"role": "user", "content": prompt}]
    return [
        message if member(message, "role") else {"role": "user", "content": message}
        for message in map(plain, messages)
    ]


def read_reply(outputs: Any) -> Reply:
    """The first candidate of an LM call's result. Empty if the call failed."""
    if parts := member(outputs, "message", "parts"):
        return Reply(
            "".join(_text(part) for part in parts if part.type in ("text", "data")),
            "".join(part.text for part in parts if part.type == "thinking"),
            [RequestedTool(p.name, plain(p.input)) for p in parts if p.type == "tool_call"],
        )
    first = outputs[0] if isinstance(outputs, list) and outputs else None
    if isinstance(first, str):
        return Reply(first, "", [])
    return Reply(
        member(first, "text") or "",
        member(first, "reasoning_content") or "",
        [_requested_tool(call) for call in member(first, "tool_calls") or ()],
    )


def _requested_tool(call: Any) -> RequestedTool:
    function = member(call, "function") or call
    name, arguments = str(member(function, "name")), member(function, "arguments")
    try:
        return RequestedTool(name, json.loads(arguments))
    except (TypeError, ValueError):
        return RequestedTool(name, arguments)


def _request_messages(request: Any) -> list[Json]:
    messages = [{"role": "system", "content": _content(request.system)}] if request.system else []
    for message in request.messages:
        if message.role == "tool":
            messages += [
                {"role": "tool", "tool_call_id": part.id, "content": _content(part.content)}
                for part in message.parts
            ]
            continue
        said = [part for part in message.parts if part.type not in ("tool_call", "thinking")]
        calls = [_tool_call(part) for part in message.parts if part.type == "tool_call"]
        converted = {"role": message.role, "content": _content(said)}
        messages.append({**converted, "tool_calls": calls} if calls else converted)
    return messages


def _content(parts: Any) -> Any:
    if isinstance(parts, str):
        return parts
    if len(parts) == 1 and parts[0].type == "text":
        return parts[0].text
    return [_content_part(part) for part in parts] or None


def _content_part(part: Any) -> Json:
    if part.type in ("text", "data"):
        return {"type": "text", "text": _text(part)}
    if part.type == "image" and (part.url or part.data):
        url = part.url or f"data:{part.media_type};base64,{part.data}"
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": part.type}


def _text(part: Any) -> str:
    return str(part.text) if part.type == "text" else json.dumps(part.value, ensure_ascii=False)


def _tool_call(part: Any) -> Json:
    arguments = json.dumps(part.input, separators=(",", ":"))
    function = {"name": part.name, "arguments": arguments}
    return {"id": part.id, "type": "function", "function": function}
