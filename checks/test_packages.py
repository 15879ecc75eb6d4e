"""Packs the static binary, and installs each package offline, with no Rust on the path.

CTXROT_BINARIES names the folder that `packaging/build` filled. The other platforms get stand-ins,
which show that each installer picks the right package.
"""

import hashlib
import http.server
import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "testdata/checkout.jsonl"
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]
VERSION = CRATE["version"]
NATIVE = f"{os.uname().machine}-unknown-linux-gnu"
# Each target, with npm's name for it and a platform that pip may find itself on.
TARGETS = {
    "x86_64-unknown-linux-gnu": ("linux-x64", "musllinux_1_1_x86_64"),
    "aarch64-unknown-linux-gnu": ("linux-arm64", "manylinux2014_aarch64"),
    "x86_64-apple-darwin": ("darwin-x64", "macosx_13_0_x86_64"),
    "aarch64-apple-darwin": ("darwin-arm64", "macosx_15_0_arm64"),
    "x86_64-pc-windows-msvc": ("win32-x64", "win_amd64"),
}
FOREIGN = [target for target in TARGETS if target != NATIVE]
NATIVE_NPM = f"ctxrot-{TARGETS[NATIVE][0]}"

pytestmark = pytest.mark.skipif(
    "CTXROT_BINARIES" not in os.environ, reason="needs CTXROT_BINARIES, from packaging/build"
)


def stand_in(target):
    """The header of an ELF file with no loader, and then the target's name."""
    return b"\x7fELF\x02\x01".ljust(64, b"\0") + target.encode()


def extension(target):
    return ".exe" if "windows" in target else ""


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """An environment whose path has Node and npm, and no compiler."""
    home = tmp_path_factory.mktemp("home")
    (home / "bin").mkdir()
    for program in ("node", "npm"):
        (home / "bin" / program).symlink_to(shutil.which(program))
    assert not home.is_relative_to(ROOT)
    return {
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "CODEX_HOME": str(home / ".codex"),
        "PATH": str(home / "bin"),
        "CTXROT_NOW": "2026-12-01T00:00:00Z",
    }


@pytest.fixture(scope="module")
def run(bare):
    def run(*command, status=0, env=bare, **options):
        done = subprocess.run(
            command, env=env, cwd=bare["HOME"], capture_output=True, text=True, **options
        )
        assert done.returncode == status, done.stderr
        return done

    return run


def pack(run, binaries, out, status=0):
    script = ROOT / "packaging/pack.py"
    return run(sys.executable, script, binaries, out, "--native", NATIVE, status=status)


@pytest.fixture(scope="module")
def static():
    return Path(os.environ["CTXROT_BINARIES"]).resolve() / NATIVE / "ctxrot"


@pytest.fixture(scope="module")
def packages(tmp_path_factory, run, static):
    folder = tmp_path_factory.mktemp("packed")
    for target in TARGETS:
        (folder / "in" / target).mkdir(parents=True)
        content = static.read_bytes() if target == NATIVE else stand_in(target)
        (folder / "in" / target / f"ctxrot{extension(target)}").write_bytes(content)
    pack(run, folder / "in", folder / "out")
    return folder / "out"


@pytest.fixture(scope="module")
def assert_gives_stats(run, binary):
    expected = json.loads(run(binary, "stats", "--json", SAMPLE).stdout)
    assert expected["cost"]["total_usd"] > 0

    def check(program):
        assert json.loads(run(program, "stats", "--json", SAMPLE).stdout) == expected

    return check


def npm_install(run, prefix, packages, *names):
    files = [packages / f"{name}-{VERSION}.tgz" for name in names]
    run("npm", "install", "--global", "--offline", "--prefix", prefix, *files)
    return prefix / "bin/ctxrot"


@pytest.fixture(scope="module")
def launcher(tmp_path_factory, run, packages):
    return npm_install(run, tmp_path_factory.mktemp("npm"), packages, "ctxrot", NATIVE_NPM)


@pytest.fixture(params=["in place", "as a child"])
def node_env(request, bare, tmp_path):
    """The launcher runs the binary as a child on Windows, and where Node has no `execve`."""
    if request.param == "in place":
        return bare
    (tmp_path / "old.js").write_text("delete process.execve")
    return bare | {"NODE_OPTIONS": f"--require {tmp_path / 'old.js'}"}


def test_the_npm_package_gives_stats(launcher, assert_gives_stats):
    assert_gives_stats(launcher)


def test_the_launcher_passes_on_arguments_input_and_status(run, launcher, node_env):
    piped = run(launcher, "stats", "--json", "-", input=SAMPLE.read_text(), env=node_env)
    assert json.loads(piped.stdout)["context"]["tokens"] == 151_917
    run(launcher, "check", SAMPLE, "--max-cost", "1", status=1, env=node_env)
    odd_name = "no such/'file' $HOME *.jsonl"
    assert odd_name in run(launcher, "stats", odd_name, status=2, env=node_env).stderr


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_launcher_ends_the_binary(launcher, node_env, sent):
    command = [launcher, "watch", "--json", SAMPLE]
    with subprocess.Popen(command, env=node_env, stdout=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["context"]["tokens"] == 151_917
        process.send_signal(sent)
        # The pipe stays open for as long as the binary lives.
        process.communicate(timeout=30)
    assert process.returncode == -sent


def test_the_launcher_names_a_missing_package_and_blocks_no_prompt(run, packages, tmp_path):
    alone = npm_install(run, tmp_path, packages, "ctxrot")
    assert f"the package {NATIVE_NPM}," in run(alone, "stats", status=2).stderr
    assert NATIVE_NPM in run(alone, "hook", status=0).stderr


def test_npm_has_an_optional_package_for_each_platform_and_no_script(packages):
    def manifest(name):
        with tarfile.open(packages / f"{name}-{VERSION}.tgz") as archive:
            return json.load(archive.extractfile("package/package.json"))

    names = [f"ctxrot-{platform}" for platform, _ in TARGETS.values()]
    assert manifest("ctxrot")["optionalDependencies"] == dict.fromkeys(names, VERSION)
    assert "scripts" not in manifest("ctxrot")
    for name in names:
        fields = manifest(name)
        assert ["ctxrot", *fields["os"], *fields["cpu"]] == name.split("-")
        assert "scripts" not in fields


def test_the_wheel_installs_the_binary_itself(run, packages, static, assert_gives_stats, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path)
    run(tmp_path / "bin/pip", "install", "--no-index", "--find-links", packages, "ctxrot-bin")
    assert_gives_stats(tmp_path / "bin/ctxrot")
    assert (tmp_path / "bin/ctxrot").stat().st_size == static.stat().st_size


@pytest.mark.parametrize("target", FOREIGN)
def test_pip_picks_each_platforms_wheel(run, packages, tmp_path, target):
    source = ["--no-index", "--find-links", packages, "--only-binary", ":all:"]
    wanted = ["--platform", TARGETS[target][1], "--dest", tmp_path, "ctxrot-bin"]
    run(sys.executable, "-m", "pip", "download", *source, *wanted)
    [wheel] = tmp_path.iterdir()
    script = f"ctxrot_bin-{VERSION}.data/scripts/ctxrot{extension(target)}"
    assert zipfile.Path(wheel, script).read_bytes() == stand_in(target)


@pytest.mark.parametrize("target", TARGETS)
def test_the_archive_is_where_binstall_looks(packages, assert_gives_stats, tmp_path, target):
    metadata = CRATE["metadata"]["binstall"]
    metadata = metadata | metadata["overrides"].get(target, {})
    values = {
        "repo": "REPO",
        "name": CRATE["name"],
        "bin": "ctxrot",
        "version": VERSION,
        "target": target,
        "binary-ext": extension(target),
        "archive-suffix": {"tgz": ".tar.gz", "zip": ".zip"}[metadata["pkg-fmt"]],
    }

    def expand(key):
        return metadata[key].replace("{ ", "{").replace(" }", "}").format_map(values)

    name = expand("pkg-url").removeprefix(f"REPO/releases/download/v{VERSION}/")
    shutil.unpack_archive(packages / name, tmp_path)
    program = tmp_path / expand("bin-dir")
    if target == NATIVE:
        assert_gives_stats(program)
    else:
        assert program.read_bytes() == stand_in(target)
    top = program.parent.parent
    assert (top / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert "ctxrot\\-stats" in (top / "man/ctxrot.1").read_text()
    assert "mask\\-after" in (top / "man/ctxrot-simulate.1").read_text()
    for completion in ("ctxrot.bash", "_ctxrot", "ctxrot.fish", "_ctxrot.ps1"):
        assert "mask-after" in (top / "completions" / completion).read_text()


def test_every_package_has_its_checksum(packages):
    listed = [line.split("  ") for line in (packages / "SHA256SUMS").read_text().splitlines()]
    assert len(listed) == 3 * len(TARGETS) + 1
    for checksum, name in listed:
        assert hashlib.sha256((packages / name).read_bytes()).hexdigest() == checksum


def test_a_dynamically_linked_binary_is_refused(run, tmp_path):
    (tmp_path / NATIVE).mkdir()
    shutil.copy("/bin/sh", tmp_path / NATIVE / "ctxrot")
    assert "not statically linked" in pack(run, tmp_path, tmp_path / "out", status=1).stderr


class Model(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        message = {"role": "assistant", "content": "## Session Overview\nAll is well."}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())


def test_the_static_binary_finds_a_server_by_name(run, static):
    with http.server.HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = ["--api-base", f"http://localhost:{server.server_port}/v1", "--api-key", "dummy"]
        report = run(static, "deep-analyze", SAMPLE, "--yes", *endpoint).stdout
        server.shutdown()
    assert "All is well." in report
