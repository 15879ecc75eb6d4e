"""The HTTP server, which takes each request through a protocol, the script and the tally."""

import json
import threading
import traceback
import uuid
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from conformance.server.anthropic import Messages
from conformance.server.cache import PrefixCache
from conformance.server.chat_completions import ChatCompletions
from conformance.server.google import GenerateContent
from conformance.server.openai import Responses
from conformance.server.protocol import Protocol, Response, json_response
from conformance.server.request import Request
from conformance.server.script import Reply, Script
from conformance.server.tally import Entry, Kind, Tokens

PROTOCOLS: list[Protocol] = [Messages(), Responses(), ChatCompletions(), GenerateContent()]


class Server(ThreadingHTTPServer):
    """Only a client's driver can tell its requests apart, and knows what each must be told."""

    def __init__(
        self, classify: Callable[[Request], Kind], default_reply: Callable[[Kind], Reply]
    ) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = Script()
        self.tally: list[Entry] = []
        # The request of each entry in the tally.
        self.requests: list[Request] = []
        self.errors: list[str] = []
        self._classify = classify
        self._default_reply = default_reply
        self._cache = PrefixCache()
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, path: str, headers: dict[str, str], body: bytes) -> Response:
        for protocol in PROTOCOLS:
            if protocol.serves(path):
                request = protocol.parse(path, headers, json.loads(body))
                with self._lock:
                    return protocol.count(request) or self._generate(protocol, request)
        raise LookupError(f"no protocol serves {path}")

    def is_idle(self) -> bool:
        """Whether every scripted reply has been given, and is in the tally."""
        with self._lock:
            return self.script.is_finished()

    def skip(self, seconds: int) -> None:
        """Ages the cache, as if this much time had passed."""
        with self._lock:
            self._cache.skip(seconds)

    def _generate(self, protocol: Protocol, request: Request) -> Response:
        kind = self._classify(request)
        reply = self.script.take(kind) or self._default_reply(kind)
        cache = protocol.use_cache(self._cache, request)
        uncached = request.tokens - cache.read - cache.write
        entry = Entry(
            response_id=uuid.uuid4().hex,
            kind=kind,
            model=request.model,
            fast=request.fast,
            tokens=Tokens(uncached, cache.read, cache.write, reply.tokens),
            hour_write=cache.hour_write,
            reasoning=reply.reasoning_tokens,
        )
        self.requests.append(request)
        self.tally.append(entry)
        return protocol.respond(request, reply, entry)


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        path = self.path.partition("?")[0]
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            body = self.rfile.read(int(headers["content-length"]))
            response = self.server.answer(path, headers, body)
        except Exception as error:
            # It may be a request that a vendor would bill, so the tally cannot be trusted.
            self.server.errors.append(traceback.format_exc())
            self._send(HTTPStatus.BAD_REQUEST, json_response({"error": {"message": str(error)}}))
            return
        self._send(HTTPStatus.OK, response)

    def do_GET(self) -> None:
        """Without a list of models from the server, a client uses the one that it ships with."""
        self._send(HTTPStatus.NOT_FOUND, json_response({"error": {"message": "not found"}}))

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _send(self, status: HTTPStatus, response: Response) -> None:
        body = response.body.encode()
        self.send_response(status)
        self.send_header("content-type", response.content_type)
        self.send_header("content-length", str(len(body)))
        self.send_header("request-id", f"req_{uuid.uuid4().hex}")
        self.end_headers()
        self.wfile.write(body)
