"""The runs whose results are frozen, and the fields that are kept of each.

A field is kept only if a stored file or a setting decides it. Estimates, grades, advice and
built-in prices may change from one release to the next.
"""

import json
from dataclasses import dataclass, field, replace

CONFIG = ".config/ctxrot/config.toml"
LEDGER = ".local/share/ctxrot/savings.jsonl"
RECORDED = ["recorded-react", "recorded-rlm", "recorded-errored"]
LOGS = [*RECORDED, "every-event"]


@dataclass
class Run:
    """`fields` are dotted paths, with `*` for each element and `a,b` for several members."""

    line: str
    fields: str = ""
    texts: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    copies: dict[str, str] = field(default_factory=dict)
    config: str | None = None
    status: int = 0
    pattern: str = ""
    """Each match of this in the output is kept among the `texts`."""


TOKENS = "turns,input_tokens,output_tokens,cache_read_tokens,cache_write_tokens"
STATS = f"""session.id,format,cwd,title,model,started_at,ended_at,terminal_state usage.{TOKENS}
    cost.total_usd cost.by_agent.*.agent,turns,cost_usd context.tokens,peak_tokens
    input.damaged_lines,unknown_records"""
CALLS = """format_version session.id,mode,framework,started_at,ended_at
    lm_calls.*.id,seq,model,prompt_tokens,completion_tokens,cache_read_tokens,cache_write_tokens
    lm_calls.*.cache_write_1h_tokens,cost,started_at,duration_ms,error,messages_json,completion
    lm_calls.*.reasoning,call_type,iteration,parent_seq,agent
    tool_calls.*.id,after_seq,tool_name,started_at,duration_ms,error,input_json,output_text"""
PROJECTION = "tokens_removed,bytes_removed,avoided_tokens,avoided_cost_usd,rewrite_cost_usd"
SAVINGS = f"""cleans,net_saving_usd,{PROJECTION} warnings.*
    entries.*.version,time,session_id,copy_id,{PROJECTION}"""
PRICED = """cost.total_usd cost.by_model.*.model,cost_usd context.window
    cost.by_bucket.input_usd,output_usd,cache_read_usd,cache_write_usd"""
CONFIGURED = """method session.format context.window,compact_at cost.total_usd,alert_usd
    budget.weekly_usd,week_started_at,spent_usd advice.horizon_turns"""


def logs() -> list[Run]:
    runs = [
        Run(
            "stats --json every-event.jsonl",
            "context.window compactions.*.trigger,before_tokens",
        ),
        Run("explain --json every-event.jsonl", "phases.*.name,turns,cost_usd"),
        Run(
            "analyze --json",
            "session.id summary.initial_efficiency,final_efficiency efficiency.*.prompt_tokens",
            copies={".ctxrot/log.jsonl": "recorded-react.jsonl"},
        ),
    ]
    for name in LOGS:
        runs.append(Run(f"stats --json {name}.jsonl", STATS))
        runs.append(Run(f"export -f ctxrot {name}.jsonl", CALLS))
    return runs


def exports() -> list[Run]:
    runs = [Run("stats --json opentraces.jsonl", f"session.id usage.{TOKENS} cost.total_usd")]
    for name in LOGS:
        runs.append(Run(f"stats --json export-of-{name}.jsonl", STATS))
        runs.append(Run(f"export -f ctxrot export-of-{name}.jsonl", CALLS))
    return runs


def ledger() -> list[Run]:
    in_xdg = {"data/ctxrot/savings.jsonl": "savings.jsonl"}
    return [
        Run("savings --json", SAVINGS, copies={LEDGER: "savings.jsonl"}),
        Run("savings --json", "cleans", variables={"CTXROT_DATA_DIR": "{home}"}),
        Run("savings --json", "cleans", variables={"XDG_DATA_HOME": "{home}/data"}, copies=in_xdg),
    ]


def config() -> list[Run]:
    copies = {
        CONFIG: "config.toml",
        ".config/ctxrot/prices.toml": "prices.toml",
        ".config/ctxrot/logs/a.jsonl": "unpriced.jsonl",
        "more-logs/b.jsonl": "every-event.jsonl",
    }
    stats = "stats --json unpriced.jsonl"
    in_xdg = {"etc/ctxrot/config.toml": "config.toml", "etc/ctxrot/prices.toml": "prices.toml"}
    in_xdg |= {"etc/ctxrot/logs/a.jsonl": "unpriced.jsonl", "more-logs/b.jsonl": "unpriced.jsonl"}
    window = {"CTXROT_WINDOW": "400k"}
    return [
        Run(stats, CONFIGURED, copies=copies),
        Run("usage --json", "rows.*.key,turns,cost_usd", copies=copies),
        Run("statusline -f plain --path unpriced.jsonl", texts=["120k/300k"], copies=copies),
        Run(stats, "context.window", copies=copies, variables=window),
        Run(f"{stats} --window 500k", "context.window", copies=copies, variables=window),
        Run(stats, "context.window", copies=in_xdg, variables={"XDG_CONFIG_HOME": "{home}/etc"}),
        Run(
            stats,
            "context.window",
            copies=in_xdg,
            variables={"CTXROT_CONFIG": "{home}/etc/ctxrot/config.toml"},
        ),
    ]


def prices() -> list[Run]:
    return [
        Run("stats --json unpriced.jsonl --prices prices.toml", PRICED),
        Run("stats --json unpriced.jsonl --prices prices.json", PRICED),
        Run("stats --json claude-code.jsonl --prices prices.toml", PRICED),
    ]


def settings() -> list[Run]:
    stats = "stats --json every-event.jsonl"
    budget = f"{stats} --dir logs --now 2026-03-04"
    week = f"{stats} --dir logs --weekly-budget 9"
    logs = {"logs/a.jsonl": "every-event.jsonl"}
    effects: list[tuple[str, object, Run]] = [
        ("dir", "{home}/logs", Run("sessions --json", "sessions.*.id", copies=logs)),
        ("input-format", "pi", Run(stats, "session.format")),
        ("method", "classic", Run(stats, "method")),
        ("prices", "{home}/prices.toml", Run("stats --json unpriced.jsonl", "cost.total_usd")),
        ("window", "300k", Run(stats, "context.window")),
        ("compact-at", 50000, Run(stats, "context.compact_at")),
        ("cost-alert", 0.25, Run(stats, "cost.alert_usd")),
        ("weekly-budget", 200, Run(budget, "budget.weekly_usd", copies=logs)),
        (
            "week-start",
            "sunday",
            Run(f"{week} --now 2026-03-04", "budget.week_started_at", copies=logs),
        ),
        ("now", "2026-02-11T12:00:00Z", Run(week, "budget.week_started_at", copies=logs)),
        ("horizon", 20, Run(stats, "advice.horizon_turns")),
        ("scope", "/home/ada/billing", Run("stats --json claude-code.jsonl", "drift.ratio")),
        (
            "template",
            "m={model}",
            Run("statusline -f plain --path every-event.jsonl", texts=["m=acme-large"]),
        ),
        ("timezone", "+05:30", Run("usage --json --dir logs", "rows.*.key", copies=logs)),
        ("color", "always", Run("stats every-event.jsonl", texts=["\x1b["])),
    ]
    # These change no exact figure. That a bad value is refused shows that they are read.
    for key, value in [("tokenizer", "cl100k"), ("no-mmap", True), ("threads", 2)]:
        effects += [(key, value, Run("savings")), (key, "bad", Run("savings", status=2))]

    runs = []
    for key, value, run in effects:
        literal = json.dumps(value)
        text = literal.strip('"')
        variable = "CTXROT_" + key.upper().replace("-", "_")
        flag = f"--{key}={text}"
        runs.append(replace(run, line=f"{run.line} {flag}"))
        runs.append(replace(run, variables={variable: text}))
        for spelling in sorted({key, key.replace("-", "_")}):
            runs.append(replace(run, config=f"{spelling} = {literal}"))
    both = {**logs, "more/b.jsonl": "unpriced.jsonl"}
    runs.append(Run("usage --json", "totals.turns", [], {"CTXROT_DIR": "logs:more"}, both))
    return runs


def exit_codes() -> list[Run]:
    return [
        Run("stats every-event.jsonl"),
        Run("check every-event.jsonl --max-cost 1"),
        Run("check claude-code.jsonl --max-cost 0.01"),
        Run("check every-event.jsonl --max-cost 0.10", status=1),
        Run("check every-event.jsonl --max-context 100 --json", "passed", status=1),
        Run("check absent.jsonl --max-cost 1", status=2),
        Run("check every-event.jsonl absent.jsonl --max-cost 0.10", status=2),
        Run("no-such-command", status=2),
        Run("stats --no-such-flag", status=2),
        Run("stats every-event.jsonl --window wide", status=2),
        Run("stats absent.jsonl", status=2),
        Run("stats prices.toml", status=2),
        Run("stats every-event.jsonl", config="no-such-key = 1", status=2),
        Run("export every-event.jsonl -o prices.toml", status=2),
        Run("statusline"),
        Run("statusline --no-such-flag"),
        Run("statusline --path absent.jsonl"),
        Run("statusline --path prices.toml"),
        Run("statusline", config="no-such-key = 1"),
    ]


def names() -> list[Run]:
    """The names that scripts rely on outside JSON. More columns may follow a header's last."""
    header = r"\A.+"
    return [
        Run("usage --csv -d claude-code.jsonl", pattern=header),
        Run("export -f csv claude-code.jsonl", pattern=header),
        Run("statusline -f shell --path claude-code.jsonl", pattern=r"CTXROT_\w+="),
    ]


GROUPS = {
    "logs": logs(),
    "exports": exports(),
    "ledger": ledger(),
    "config": config(),
    "prices": prices(),
    "settings": settings(),
    "names": names(),
    "exit-codes": exit_codes(),
}
