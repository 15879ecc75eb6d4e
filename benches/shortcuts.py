"""Times each hand-made shortcut against the plain code that it stands in for.

This builds a copy of the source in which the variable WITHOUT turns one shortcut off, so that one
binary gives both times. DIR is a Claude Code folder with many transcripts. Needs GNU time.
"""

import argparse
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Command, clear_cache, environment, output, race

COPY = ROOT / "target/shortcuts"
BUILT = shutil.ignore_patterns("target")
SAMPLE = ROOT / "testdata/checkout.jsonl"

SWITCH = """
fn is_off(shortcut: &str) -> bool {
    static OFF: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| std::env::var("WITHOUT").unwrap_or_default());
    *OFF == shortcut
}
"""

WHOLE_PRICE_TABLE = """
    static TABLE: std::sync::LazyLock<file::PriceFile> =
        std::sync::LazyLock::new(|| toml::from_str(BUILT_IN).unwrap());
    return TABLE.models.get(model).cloned();
"""


@dataclass
class Shortcut:
    name: str
    file: str
    function: str
    plain_code: str
    """Runs at the start of the function when the shortcut is off."""
    arguments: Command


SHORTCUTS = [
    Shortcut(
        "prefilter",
        "src/format/claude/decoder.rs",
        "prefilter_words",
        "return None;",
        ["usage", "--json"],
    ),
    Shortcut("price row", "src/pricing/table.rs", "built_in", WHOLE_PRICE_TABLE, ["stats", SAMPLE]),
    Shortcut("zone file", "src/sys/env.rs", "linked_zone", "return None;", ["stats", SAMPLE]),
]


def build_with_switches() -> Path:
    for folder in ["src", "benches", "docs/schema"]:
        shutil.copytree(ROOT / folder, COPY / folder, dirs_exist_ok=True, ignore=BUILT)
    for file in ["Cargo.toml", "Cargo.lock"]:
        shutil.copy(ROOT / file, COPY)
    with (COPY / "src/lib.rs").open("a") as lib:
        lib.write(SWITCH)
    for shortcut in SHORTCUTS:
        path = COPY / shortcut.file
        code = path.read_text()
        body = code.index("{\n", code.index(f"fn {shortcut.function}(")) + 1
        switch = f'if crate::is_off("{shortcut.name}") {{ {shortcut.plain_code} }}'
        path.write_text(code[:body] + switch + code[body:])
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=COPY, check=True)
    return COPY / "target/release/ctxrot"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--runs", type=int, default=101)
    arguments = parser.parse_args()
    ctxrot = build_with_switches()
    env = environment(arguments.dir.resolve())
    # With TZ set, the system's zone file is not read at all.
    del env["TZ"]
    for shortcut in SHORTCUTS:
        job: Command = [ctxrot, *shortcut.arguments, "--now", "2026-12-01"]
        fast: Command = ["/usr/bin/env", "WITHOUT=", *job]
        plain: Command = ["/usr/bin/env", f"WITHOUT={shortcut.name}", *job]
        expected = output(fast, env)
        clear_cache()
        if output(plain, env) != expected:
            raise SystemExit(f"the {shortcut.name} changes the output")
        kept, without = race([fast, plain], env, arguments.runs, clear_cache)
        ratio = without.seconds / kept.seconds
        print(f"{shortcut.name:12}{kept}, and without it {without} {ratio:6.2f}x")


if __name__ == "__main__":
    main()
