"""Lists a command line for each command, flag and value in a binary's help."""

import re
from collections.abc import Callable

SESSION = "claude-code.jsonl"
MOMENTS = ["2026-03-02", "2026-03-02T09:30", "2026-03-02T09:30:00+02:00", "90m", "12h", "7d", "2w"]
DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "Sun"]
FIELDS = "grade percent context window turns_left cost rate model entropy drift advice cache limits"

# Samples are found by the flag, or else by the name of its value in the help.
SAMPLES = {
    "--agent": ["claude", "codex", "gemini", "pi", "ctxrot"],
    "--api-base": ["{server}"],
    "--env-file": ["empty.env"],
    "--output": ["written.out"],
    "--path": [SESSION],
    "--prices": ["prices.toml"],
    "--template": ["{" + field + "}" for field in FIELDS.split()],
    "--threshold": ["0.5"],
    "BYTES": ["500"],
    "DAY": DAYS,
    "DIR": ["."],
    "ID": ["5f0c2a9e"],
    "KEY": ["dummy-key"],
    "MODEL": ["acme-small"],
    "N": ["3"],
    "PERCENT": ["80", "80%"],
    "PROJECT": ["shop"],
    "SCORE": ["40"],
    "SECONDS": ["30"],
    "TEXT": ["Why?"],
    "TOKENS": ["150000", "200k", "1.5M", "12_000"],
    "TURN": ["2"],
    "TURNS": ["20"],
    "USD": ["5", "0.50", "$5"],
    "WHEN": MOMENTS,
    "ZONE": ["UTC", "+05:30", "Europe/Berlin"],
}
# What a command needs in order to run and to end.
OPERANDS = {
    **dict.fromkeys(["stats", "explain", "simulate", "analyze", "check"], SESSION),
    **dict.fromkeys(["dashboard", "report", "clean", "export"], SESSION),
    "watch": "-",
    "tail": "-",
    "deep-analyze": SESSION,
    "continuity": "--dir .",
    "schema": "stats",
    "completions": "bash",
}
COMPANIONS = {
    ("clean", "--output"): "--write",
    ("check", "--within-budget"): "--weekly-budget 5",
    ("check", "--max-risk"): "--weekly-budget 5",
}
# Aliases and other spellings, which the help does not list with the flags.
UNLISTED = [
    "--version",
    "-V",
    "--help",
    "-h",
    "help",
    "help stats",
    "man stats",
    "schema watch",
    f"summary {SESSION} --json",
    "--window 200k stats -",
    "stats --dir . --dir . --scope a --scope b -- 5f0c2a9e",
    *[f"savings --no-mmap={value}" for value in ["true", "false", "yes", "no", "1", "0"]],
    *[f"sessions --sort {alias}" for alias in ["last", "last-activity", "date"]],
    f"check {SESSION} every-event.jsonl --min-grade f",
    "check --dir . -s 5f0c2a9e -s every-event",
    "export --dir . -s 5f0c2a9e -s every-event",
    f"export {SESSION} every-event.jsonl --format ctxrot-export",
    f"clean {SESSION} --only stale-reads,failed-retries,large-outputs,tool-metadata",
    f"clean {SESSION} --keep stale-reads,failed-retries --keep large-outputs,tool-metadata",
]


def command_lines(help_of: Callable[[str], str]) -> list[str]:
    overview = help_of("")
    names = re.findall(r"^  ([a-z-]+)", overview.split("Commands:")[1].split("Options:")[0], re.M)
    settings = spellings(overview.split("Settings (")[1])
    lines = list(UNLISTED)
    for flag_spellings in settings.values():
        lines += [f"savings {spelling}" for spelling in flag_spellings]
    # Loading a vocabulary is slow, and one format cannot suit every file.
    apart = ["--tokenizer", "--input-format"]
    together = " ".join(each[0] for flag, each in settings.items() if flag not in apart)
    for name in names:
        if name == "help":
            continue
        own_help = help_of(name).split("Settings (")[0]
        arguments_help, options_help = own_help.split("Options:")
        start = f"{name} {OPERANDS.get(name, '')}".strip()
        lines += [start, f"{start} {together}"]
        lines += [f"{name} {value}" for value in possible_values(arguments_help)]
        for flag, flag_spellings in spellings(options_help).items():
            companion = COMPANIONS.get((name, flag), "")
            lines += [f"{start} {spelling} {companion}".strip() for spelling in flag_spellings]
    return list(dict.fromkeys(with_limit(line) for line in lines))


def with_limit(line: str) -> str:
    """`check` refuses to run without a limit."""
    if line.startswith("check ") and "--no-loops" not in line:
        return f"{line} --no-loops"
    return line


def spellings(help_text: str) -> dict[str, list[str]]:
    """For each flag: its long form with each value, and its short form with the first."""
    heading = r"^ {2,6}(?:(-\w), )?(--[a-z-]+)(?: <(\w+)>)?"
    found = {}
    for entry in re.split(r"\n(?= {2,6}-[-\w])", help_text):
        match = re.match(heading, entry)
        if not match:
            continue
        short, flag, value_name = match.groups()
        values = [""]
        if value_name:
            values = possible_values(entry) or SAMPLES.get(flag) or SAMPLES[value_name]
        found[flag] = [f"{flag} {value}".strip() for value in values]
        if short:
            found[flag].append(f"{short} {values[0]}".strip())
    return found


def possible_values(entry: str) -> list[str]:
    inline = re.search(r"\[possible\s+values:([^]]+)]", entry)
    if inline:
        return inline[1].replace(",", " ").split()
    return re.findall(r"^ +- ([\w-]+)", entry, re.M)
