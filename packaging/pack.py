"""Packs built binaries as archives, npm packages and wheels. Needs npm and the `wheel` package."""

import argparse
import hashlib
import json
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platforms import PLATFORMS, Platform

ROOT = Path(__file__).resolve().parent.parent
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
VERSION = CRATE["version"]
# The name `ctxrot` on PyPI belongs to another project.
WHEEL_NAME = "ctxrot-bin"
COMPLETION_FILES = {
    "bash": "ctxrot.bash",
    "elvish": "ctxrot.elv",
    "fish": "ctxrot.fish",
    "powershell": "_ctxrot.ps1",
    "zsh": "_ctxrot",
}


@dataclass(frozen=True)
class Binary:
    platform: Platform
    path: Path

    def copy_into(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        copy = shutil.copyfile(self.path, folder / self.path.name)
        copy.chmod(0o755)


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, encoding="utf-8")


def names_a_loader(path: Path) -> bool:
    """Whether a 64-bit ELF file has a PT_INTERP header, as only a dynamically linked one does."""
    pt_interp = 3
    elf = path.read_bytes()
    if not elf.startswith(b"\x7fELF\x02\x01"):
        sys.exit(f"{path}: not a 64-bit Linux program")
    start, size, count = struct.unpack_from("<Q14xHH", elf, 32)
    kinds = [struct.unpack_from("<I", elf, start + index * size)[0] for index in range(count)]
    return pt_interp in kinds


def find_binaries(folder: Path) -> list[Binary]:
    by_target = {platform.target: platform for platform in PLATFORMS}
    binaries = []
    for entry in sorted(folder.iterdir()):
        platform = by_target.get(entry.name)
        if platform is None:
            sys.exit(f"{entry}: not named after one of the targets {', '.join(by_target)}")
        path = entry / platform.binary_name
        if not path.is_file():
            sys.exit(f"{path}: no such file")
        if platform.system == "linux" and names_a_loader(path):
            sys.exit(f"{path}: not statically linked. Build it with packaging/build")
        binaries.append(Binary(platform, path))
    if not binaries:
        sys.exit(f"{folder}: holds no binaries. Build one with packaging/build")
    return binaries


def write_documents(ctxrot: Path, folder: Path) -> None:
    """Writes what every archive holds beside its binary."""
    version = output_of(ctxrot, "--version").strip()
    if version != f"ctxrot {VERSION}":
        sys.exit(f"{ctxrot}: is {version}, but Cargo.toml says {VERSION}")
    (folder / "completions").mkdir(parents=True)
    for shell, name in COMPLETION_FILES.items():
        (folder / "completions" / name).write_text(output_of(ctxrot, "completions", shell), "utf-8")
    (folder / "man").mkdir()
    main_page = output_of(ctxrot, "man")
    (folder / "man/ctxrot.1").write_text(main_page, "utf-8")
    for command in re.findall(r"^ctxrot-(\S+)\(1\)$", main_page.replace("\\-", "-"), re.MULTILINE):
        if command != "help":
            page = output_of(ctxrot, "man", command)
            (folder / f"man/ctxrot-{command}.1").write_text(page, "utf-8")
    for name in ("LICENSE", "README.md"):
        shutil.copy(ROOT / name, folder)


def pack_archive(binary: Binary, documents: Path, work: Path, out: Path) -> None:
    """The names here are those of `package.metadata.binstall` in Cargo.toml."""
    name = f"ctxrot-v{VERSION}-{binary.platform.target}"
    shutil.copytree(documents, work / name)
    binary.copy_into(work / name / "bin")
    kind = "zip" if binary.platform.system == "win32" else "gztar"
    shutil.make_archive(str(out / name), kind, work, name, owner="root", group="root")


def pack_npm_folder(folder: Path, fields: dict[str, Any], out: Path) -> None:
    manifest = {"name": folder.name, "version": VERSION, "license": CRATE["license"], **fields}
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
    shutil.copy(ROOT / "LICENSE", folder)
    npm = shutil.which("npm") or sys.exit("npm is not on PATH")
    output_of(npm, "pack", "--offline", "--loglevel=error", "--pack-destination", out, folder)


def pack_npm_binary(binary: Binary, work: Path, out: Path) -> None:
    platform = binary.platform
    binary.copy_into(work / platform.npm_name / "bin")
    fields = {
        "description": f"The binary that the ctxrot package runs on {platform.target}",
        "os": [platform.system],
        "cpu": [platform.processor],
        # Yarn would otherwise keep the binary in a zip file, from which it cannot run.
        "preferUnplugged": True,
    }
    pack_npm_folder(work / platform.npm_name, fields, out)


def pack_npm_launcher(work: Path, out: Path) -> None:
    folder = work / "ctxrot"
    folder.mkdir()
    shutil.copy(ROOT / "packaging/launcher.js", folder)
    shutil.copy(ROOT / "README.md", folder)
    fields = {
        "description": CRATE["description"],
        "keywords": CRATE["keywords"],
        "bin": {"ctxrot": "launcher.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {platform.npm_name: VERSION for platform in PLATFORMS},
    }
    pack_npm_folder(folder, fields, out)


def pack_wheel(binary: Binary, work: Path, out: Path) -> None:
    """The binary is the wheel's script, so no Python starts when it runs."""
    folder = work / f"wheel-{binary.platform.target}"
    stem = f"{WHEEL_NAME.replace('-', '_')}-{VERSION}"
    binary.copy_into(folder / f"{stem}.data/scripts")
    info = folder / f"{stem}.dist-info"
    (info / "licenses").mkdir(parents=True)
    shutil.copy(ROOT / "LICENSE", info / "licenses")
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {WHEEL_NAME}",
        f"Version: {VERSION}",
        f"Summary: {CRATE['description']}",
        f"License-Expression: {CRATE['license']}",
        "License-File: LICENSE",
        "Description-Content-Type: text/markdown",
        "",
        (ROOT / "README.md").read_text(encoding="utf-8"),
    ]
    (info / "METADATA").write_text("\n".join(metadata), "utf-8")
    wheel = ["Wheel-Version: 1.0", "Generator: ctxrot", "Root-Is-Purelib: false"]
    wheel += [f"Tag: py3-none-{tag}" for tag in binary.platform.wheel_tags]
    (info / "WHEEL").write_text("\n".join(wheel) + "\n", "utf-8")
    output_of(sys.executable, "-m", "wheel", "pack", "--dest-dir", out, folder)


def write_checksums(out: Path) -> None:
    lines = []
    for path in sorted(out.iterdir()):
        lines.append(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n")
    (out / "SHA256SUMS").write_text("".join(lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, help="holds a folder for each target")
    parser.add_argument("out", type=Path, help="a new folder for the packages")
    parser.add_argument(
        "--native",
        default=PLATFORMS[0].target,
        metavar="TARGET",
        help="the binary that runs here, to print completions and manuals (default: %(default)s)",
    )
    arguments = parser.parse_args()
    binaries = find_binaries(arguments.binaries)
    by_target = {binary.platform.target: binary for binary in binaries}
    if arguments.native not in by_target:
        sys.exit(f"{arguments.binaries}: has no {arguments.native}. Name another with --native")
    out = arguments.out.resolve()
    out.mkdir(parents=True)

    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        # A binary that was downloaded may have lost its permission to run, which a copy has.
        native = by_target[arguments.native]
        native.copy_into(work / "native")
        write_documents(work / "native" / native.path.name, work / "documents")
        pack_npm_launcher(work, out)
        for binary in binaries:
            pack_archive(binary, work / "documents", work, out)
            pack_npm_binary(binary, work, out)
            pack_wheel(binary, work, out)
    write_checksums(out)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
