"""The suite's result, as Markdown tables and a list of faults."""

from conformance.advice.judge import AdviceVerdict
from conformance.judge import Verdict

HEADINGS = ["Client", "Scenario", "Tally", "ctxrot", "Compacts at", "Predicted", "Result"]
ADVICE_HEADINGS = ["Client", "Scenario", "First bill", "Fell by", "audit", "compare", "Result"]


def render(verdicts: list[Verdict | AdviceVerdict], versions: dict[str, str]) -> str:
    rows = [cells_of(each, versions) for each in verdicts if isinstance(each, Verdict)]
    advice = [advice_cells(each, versions) for each in verdicts if isinstance(each, AdviceVerdict)]
    lines = []
    if rows:
        lines += ["Tokens are input/cache read/cache write/output.", "", *table(HEADINGS, rows), ""]
    if advice:
        lines += [*table(ADVICE_HEADINGS, advice), ""]
    for verdict in verdicts:
        lines.extend(f"- {verdict.scenario.id}: {fault}" for fault in verdict.faults)
    failed = sum(bool(verdict.faults) for verdict in verdicts)
    lines.append(f"{len(verdicts) - failed} passed, {failed} failed")
    return "\n".join(lines)


def table(headings: list[str], rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    lines = []
    for row in [headings, ["-" * width for width in widths], *rows]:
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def advice_cells(verdict: AdviceVerdict, versions: dict[str, str]) -> list[str]:
    client = verdict.scenario.client.name
    amounts = [verdict.first_bill, verdict.saved, verdict.foretold, verdict.compared]
    return [
        f"{client} {versions[client]}",
        verdict.scenario.name,
        *["" if amount is None else f"${amount:.2f}" for amount in amounts],
        "FAILED" if verdict.faults else "ok",
    ]


def cells_of(verdict: Verdict, versions: dict[str, str]) -> list[str]:
    client = verdict.scenario.client.name
    return [
        f"{client} {versions[client]}",
        verdict.scenario.name,
        verdict.tally,
        verdict.counted,
        verdict.compacts,
        verdict.predicted,
        result(verdict),
    ]


def result(verdict: Verdict) -> str:
    if verdict.faults:
        return "FAILED"
    return f"lacks {', '.join(verdict.gaps)}" if verdict.gaps else "ok"
