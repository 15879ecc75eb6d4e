"""Checks of the binary against real outside programs. CTXROT_BIN names it."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def binary():
    return Path(os.environ["CTXROT_BIN"]).resolve()


@pytest.fixture
def env(tmp_path, binary):
    """A home folder of the test's own, so that no real session is ever read."""
    homes = {"HOME": tmp_path, "CLAUDE_CONFIG_DIR": tmp_path / ".claude", "CODEX_HOME": tmp_path}
    others = {"PATH": f"{binary.parent}:{os.environ['PATH']}", "LANG": "C.UTF-8", "TZ": "UTC"}
    return {name: str(folder) for name, folder in homes.items()} | others


@pytest.fixture
def ctxrot(tmp_path, binary, env):
    return lambda *arguments: subprocess.check_output([binary, *arguments], env=env, cwd=tmp_path)


class Tmux:
    def __init__(self, socket, env, cwd):
        self.command, self.env, self.cwd = ["tmux", "-u", "-S", socket], env, cwd

    def __call__(self, *arguments):
        command = [*self.command, *arguments]
        return subprocess.check_output(command, env=self.env, cwd=self.cwd, text=True)

    def start(self, program="bash --noprofile", size=(80, 24)):
        self("new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), program)

    def expect(self, pattern):
        for _ in range(300):
            screen = self("capture-pane", "-p")
            if re.search(pattern, screen):
                return screen
            time.sleep(0.1)
        pytest.fail(f"no {pattern} in\n{screen}")


@pytest.fixture
def tmux(tmp_path, env):
    tmux = Tmux(tmp_path / "outer", env, tmp_path)
    yield tmux
    for socket in ("outer", "inner"):
        subprocess.run(["tmux", "-S", tmp_path / socket, "kill-server"], capture_output=True)
