"""An OpenAI-compatible chat endpoint on loopback, which answers from a script."""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    """`fields` are written in the format that the request asks for."""

    fields: dict = field(default_factory=dict)
    text: str = ""
    tool: tuple | None = None
    tokens: tuple | None = (100, 10)
    cached_tokens: int = 0
    status: int = 200

    def message(self, request):
        uses_markers = "[[ ## " in str(request["messages"][0]["content"])
        form = "[[ ## {0} ## ]]\n{1}\n\n" if uses_markers else "<{0}>\n{1}\n</{0}>\n"
        content = self.text + "".join(form.format(*pair) for pair in self.fields.items())
        message = {"role": "assistant", "content": content}
        if self.tool:
            function = {"name": self.tool[0], "arguments": json.dumps(self.tool[1])}
            call = {"id": uuid.uuid4().hex, "type": "function", "function": function}
            message["tool_calls"] = [call]
        return message

    def usage(self):
        if self.tokens is None:
            return None
        return {
            "prompt_tokens": self.tokens[0],
            "completion_tokens": self.tokens[1],
            "total_tokens": sum(self.tokens),
            "prompt_tokens_details": {"cached_tokens": self.cached_tokens},
        }


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.answer = None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *answers):
        """Gives these answers in order. Set `answer` to choose by the request instead."""
        remaining = iter(answers)
        self.answer = lambda request: next(remaining)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        answer = self.server.answer(request)
        if answer.status != 200:
            return self._send(answer.status, json.dumps({"error": {"message": answer.text}}))
        head = {"id": uuid.uuid4().hex, "created": 1, "model": request["model"]}
        message = answer.message(request)
        if not request.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            reply = {**head, "object": "chat.completion", "choices": [choice]}
            return self._send(200, json.dumps({**reply, "usage": answer.usage()}))
        head["object"] = "chat.completion.chunk"
        chunks = [
            {**head, "choices": [{"index": 0, "delta": message}]},
            {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
            {**head, "choices": [], "usage": answer.usage()},
        ]
        events = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])
        return self._send(200, events, "text/event-stream")

    def _send(self, status, text, content_type="application/json"):
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass
