"""The instrument's condition, in words."""

import math
from dataclasses import dataclass
from typing import Self

from nirfield.measuring import Bench


@dataclass(frozen=True, kw_only=True)
class Readout:
    instrument: str
    simulated: bool
    #: The operator starts each scan in the maker's software.
    started_elsewhere: bool
    checked_today: bool
    #: The most pressing first, since a narrow terminal cuts the line.
    problems: tuple[str, ...]
    facts: tuple[str, ...]

    @classmethod
    def of(cls, bench: Bench, mode: str) -> Self:
        status = bench.status
        readings = (
            (status.temperature_c, "{:.0f} °C"),
            (status.battery_v, "{:.1f} V"),
            (status.battery_percent, "battery {:.0f} %"),
            (status.humidity_percent, "{:.0f} % RH"),
        )
        facts = ["button on" * (bench.trigger == "button"), _warm_up(bench), _reference(bench, mode)]
        facts += [form.format(value) for value, form in readings if value is not None]
        problems = status.problems
        if bench.failed_check:
            problems = ("instrument check failed" + ", overridden" * bool(bench.override), *problems)
        return cls(
            instrument=bench.instrument.name,
            checked_today=bench.project.journal.checked_today(bench.instrument.name),
            simulated=bench.instrument.simulated,
            started_elsewhere=bench.trigger == "software" and not bench.connection.loads_itself,
            problems=problems if bench.lost is None else ("DISCONNECTED", bench.lost),
            facts=tuple(filter(None, facts)) if bench.lost is None else (),
        )


def _warm_up(bench: Bench) -> str:
    minutes, seconds = divmod(math.ceil(bench.warm_up.remaining_s), 60)
    if not minutes and not seconds:
        return "warm" if bench.traits.warm_up_s else ""
    return "warm-up skipped" if bench.warm_up.skipped else f"warm in {minutes}:{seconds:02}"


def _reference(bench: Bench, mode: str) -> str:
    references = bench.references
    if references.kind != "white":
        return "factory reference" if references.kind == "factory" else "keeps its own reference"
    age_s = references.age_s(mode)
    if age_s is None or references.why_due(mode, bench.status.temperature_c) is not None:
        return "reference due"
    return f"reference {age_s // 60:.0f} min"
