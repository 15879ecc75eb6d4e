"""OpenAI's Chat Completions API, which most other providers offer too."""

import json

from conformance.server.cache import CacheUse, PrefixCache
from conformance.server.openai import CACHE_SECONDS, CACHE_STEP
from conformance.server.protocol import Json, Protocol, Response, event_stream, json_response
from conformance.server.request import Block, Request, canonical
from conformance.server.script import Reply
from conformance.server.tally import Entry

END_OF_STREAM = "data: [DONE]\n\n"


class ChatCompletions(Protocol):
    def serves(self, path: str) -> bool:
        return path.endswith("/chat/completions")

    def parse(self, path: str, headers: dict[str, str], body: Json) -> Request:
        blocks = [Block(canonical(tool)) for tool in body.get("tools") or []]
        for message in body["messages"]:
            blocks.extend(blocks_of(message))
        fast = body.get("service_tier") == "priority"
        return Request(path, headers, body, body["model"], fast, blocks)

    def count(self, request: Request) -> Response | None:
        return None

    def use_cache(self, cache: PrefixCache, request: Request) -> CacheUse:
        return cache.use_automatically(
            request, seconds=CACHE_SECONDS, step=CACHE_STEP, bills_writes=False
        )

    def respond(self, request: Request, reply: Reply, entry: Entry) -> Response:
        head = {"id": f"chatcmpl-{entry.response_id}", "created": 1, "model": entry.model}
        message = message_of(reply, entry.response_id)
        ending = {"index": 0, "finish_reason": "tool_calls" if reply.call else "stop"}
        usage = usage_of(entry)
        if not request.body.get("stream"):
            whole = {"object": "chat.completion", "choices": [ending | {"message": message}]}
            return json_response(head | whole | {"usage": usage})
        chunks: list[Json] = [
            {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
            {"choices": [ending | {"delta": {}}]},
            {"choices": [], "usage": usage},
        ]
        stream = event_stream(head | {"object": "chat.completion.chunk"} | each for each in chunks)
        return Response(stream.content_type, stream.body + END_OF_STREAM)


def blocks_of(message: Json) -> list[Block]:
    content = message.get("content") or []
    if isinstance(content, str):
        content = [{"type": "text", "text": content}]
    blocks = [Block(message["role"]), Block(message.get("reasoning_content") or "")]
    for part in content:
        blocks.append(Block(part["text"] if part.get("type") == "text" else canonical(part)))
    for call in message.get("tool_calls") or []:
        blocks.append(Block(canonical(call["function"])))
    return blocks


def message_of(reply: Reply, response_id: str) -> Json:
    message: Json = {"role": "assistant", "content": reply.text or None}
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.call:
        function = {"name": reply.call.name, "arguments": json.dumps(reply.call.arguments)}
        call = {"index": 0, "id": f"call_{response_id}", "type": "function", "function": function}
        message["tool_calls"] = [call]
    return message


def usage_of(entry: Entry) -> Json:
    tokens = entry.tokens
    return {
        "prompt_tokens": tokens.prompt,
        "prompt_tokens_details": {"cached_tokens": tokens.cache_read},
        "completion_tokens": tokens.output,
        "completion_tokens_details": {"reasoning_tokens": entry.reasoning},
        "total_tokens": tokens.total,
    }
