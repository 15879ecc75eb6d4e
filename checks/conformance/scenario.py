"""A scenario: a client, a story and the user's settings."""

from collections.abc import Callable
from dataclasses import dataclass, field

from conformance.clients.client import Client
from conformance.server.protocol import Json
from conformance.session import Session

Story = Callable[[Session], None]


@dataclass(frozen=True)
class Scenario:
    client: type[Client]
    name: str
    story: Story
    # For the client's settings file in the home folder.
    settings: Json = field(default_factory=dict)
    # Variables that the user has set, for the client and for ctxrot.
    env: dict[str, str] = field(default_factory=dict)
    # JSON files in the project's folder, by their paths in it.
    project_files: dict[str, Json] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return f"{self.client.name}/{self.name}"
