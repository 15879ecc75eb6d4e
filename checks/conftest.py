"""Checks of the binary against real outside programs. CTXROT_BIN names it."""

import os
import subprocess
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
