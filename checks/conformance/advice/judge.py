"""Holds what `audit` foretold, and what `compare` then reports, to the server's bill."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from conformance.ctxrot import Ctxrot
from conformance.outcome import Outcome
from conformance.scenario import Scenario
from conformance.server.bill import bill

# The fall in the bill may differ from a reported saving by this share of that saving.
TOLERANCE = 0.1
# What `compare` calls the setting of each finding.
SETTINGS = {
    "compact_earlier": "compact_at",
    "cache_lifetime": "cache_lifetime",
    "large_output": "output_cap",
    "premium_tier": "tier",
}


@dataclass
class AdviceVerdict:
    """A row of the table of advice, in dollars. A scenario passes if it has no faults."""

    scenario: Scenario
    faults: list[str] = field(default_factory=list)
    first_bill: float | None = None
    saved: float | None = None
    foretold: float | None = None
    compared: float | None = None


def judge_advice(scenario: Scenario, folder: Path, binary: Path) -> AdviceVerdict:
    outcome = Outcome.load(folder)
    trial = outcome.trial
    assert trial
    ctxrot = Ctxrot(binary, folder / "home", folder / "project", scenario.env)
    first_bill = bill(outcome.tally[: trial.pasted_at])
    saved = first_bill - bill(outcome.tally[trial.pasted_at :])
    verdict = AdviceVerdict(scenario, [], first_bill, saved, trial.finding["saving_usd"])

    finding_id = trial.finding["id"]
    for again in ctxrot.report("audit")["findings"]:
        if again["id"] == finding_id and again["fix"]["text"]:
            verdict.faults.append(f"a second audit still advises {again['fix']['text']!r}")
    if saved <= 0:
        verdict.faults.append(f"the bill rose by ${-saved:.2f}")
    if not trial.proves_saving:
        return verdict

    [earlier] = trial.earlier_logs
    [later] = set(outcome.logs) - {earlier}
    comparison = ctxrot.report("compare", str(ctxrot.home / earlier), str(ctxrot.home / later))
    for replay in comparison["replays"]:
        if replay["setting"] == SETTINGS[finding_id]:
            verdict.compared = replay["saving_usd"]
        else:
            verdict.faults.append(f"compare sees a change in {replay['setting']}")
    verdict.faults += saving_faults("audit", verdict.foretold, saved)
    verdict.faults += saving_faults("compare", verdict.compared, saved)
    return verdict


def saving_faults(command: str, reported: float | None, saved: float) -> Iterator[str]:
    if reported is None:
        yield f"{command} reports no saving"
    elif abs(saved - reported) > TOLERANCE * reported:
        yield f"{command} reports ${reported:.2f}, and the bill fell by ${saved:.2f}"
