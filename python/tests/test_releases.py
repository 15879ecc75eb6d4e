import runpy
from pathlib import Path

import pytest
from scripted_server import Answer

RELEASES = sorted((Path(__file__).parents[2] / "testdata/releases").glob("[0-9]*"))
assert RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_the_python_program_of_a_release_runs(release, server):
    [program] = release.glob("api_*.py")
    server.answer = lambda request: Answer(text="A reply.")
    runpy.run_path(str(program))["run"](server.url)
    assert server.requests
