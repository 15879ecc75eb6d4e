"""A client that is driven through the Agent Client Protocol."""

from typing import ClassVar

from conformance.clients.client import Client
from conformance.server.protocol import Json


class AcpClient(Client):
    # The arguments that start the protocol, with every tool allowed.
    arguments: ClassVar[list[str]]

    def open(self) -> None:
        self._connect()
        self._session = self._process.call("session/new", self._place())["sessionId"]

    def stop(self) -> None:
        self._process.close()

    def prompt(self, text: str) -> None:
        content = [{"type": "text", "text": text}]
        self._process.call("session/prompt", {"sessionId": self._session, "prompt": content})

    def resume(self) -> None:
        self.stop()
        self._connect()
        self._process.call("session/load", self._place() | {"sessionId": self._session})

    def _connect(self) -> None:
        self._process = self.launch(*self.arguments)
        self._process.call("initialize", {"protocolVersion": 1, "clientCapabilities": {}})

    def _place(self) -> Json:
        return {"cwd": str(self.project), "mcpServers": []}
