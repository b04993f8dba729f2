"""What comes next, in words that any front end can show. They hold users' text, so escape them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from nirfield.measuring.cuvettes import describe, inside, path_mm
from nirfield.measuring.triplicate import Triplicate
from nirfield.project import InstrumentCheck
from nirfield_drivers.spectrometer import ReferenceStep

Kind = Literal["failed check", "warm-up", "reference", "load", "scan", "retake", "name", "reconnect", "done"]
Answer = Literal["go", "skip", "keep"]


@dataclass(frozen=True)
class Prompt:
    kind: Kind
    text: str
    #: The answers that `Run.step` takes now, each with a few words for its key.
    choices: Mapping[Answer, str] = field(default_factory=dict)
    #: Of the warm-up.
    remaining_s: float = 0.0
    #: The instrument's button answers `go` too: ask `Run.pressed` while waiting.
    by_button: bool = False
    #: How often to ring on showing it, for an operator who is not looking at the screen.
    bells: int = 0

    @property
    def automatic(self) -> bool:
        """Nothing is needed of the operator, so a front end answers `go` by itself."""
        return self.kind in ("warm-up", "scan")

    @property
    def leads_to_scan(self) -> bool:
        """The operator puts something in the beam, and `go` scans it."""
        return self.kind in ("reference", "load", "retake")


DONE_BELLS, FAILED_BELLS = 1, 3
#: Closer together, a terminal makes one sound of them.
BELL_GAP_S = 0.3
BUTTON_POLL_S = 0.1

DONE = Prompt("done", "Done.")


def failed_check(check: InstrumentCheck) -> Prompt:
    text = (
        f"{check.instrument} failed its instrument check on {check.time.astimezone():%Y-%m-%d at %H:%M}: "
        f"{check.summary.removeprefix('FAIL: ')}. It gives no verdict until a new one passes."
    )
    return Prompt("failed check", text, {"keep": "override, on record"})


def warm_up(remaining_s: float) -> Prompt:
    minutes, seconds = divmod(math.ceil(remaining_s), 60)
    text = f"Warming up: {minutes}:{seconds:02} left."
    return Prompt("warm-up", text, {"go": "wait", "skip": "skip the warm-up"}, remaining_s)


def reference(step: ReferenceStep, mode: str, why: str) -> Prompt:
    if step == "dark":
        task = "Block the beam for the dark reference."
    elif path_mm(mode):
        task = f"Insert {describe(mode)} empty, with the beam open, for the reference."
    else:
        task = "Present the white reference."
    return Prompt("reference", f"{why} {task}".strip(), {"go": "take the reference"})


def load(triplicate: Triplicate) -> Prompt:
    label = f" ({triplicate.label})" if triplicate.label else ""
    rest = f", for {_scan(triplicate)}" if triplicate.scans else ""
    portion = "a further portion of " * triplicate.further_portion
    text = f"Load {portion}{triplicate.sample}{label}{inside(triplicate.mode)}{rest}."
    if triplicate.repack and triplicate.scans:
        text = (
            f"Repack {triplicate.sample}{inside(triplicate.mode)}{rest}: empty it out, mix, and fill again."
        )
    return Prompt("load", text, {"go": "scan", "skip": "skip this sample"})


def scan(triplicate: Triplicate) -> Prompt:
    text = f"{triplicate.sample}{inside(triplicate.mode)}: {_scan(triplicate)}."
    return Prompt("scan", text, {"go": "scan"})


def retake(triplicate: Triplicate, reason: str, keepable: bool) -> Prompt:
    choices: dict[Answer, str] = {"go": "retake", "keep": "keep it anyway", "skip": "skip this sample"}
    if not keepable:
        del choices["keep"]
    return Prompt("retake", f"{triplicate.sample}{inside(triplicate.mode)}: {reason}", choices)


def name(contradiction: str) -> Prompt:
    return Prompt("name", contradiction, {"keep": "use this record", "skip": "pass over it"})


def reconnect(reason: str) -> Prompt:
    return Prompt("reconnect", reason, {"go": "reconnect"})


def _scan(triplicate: Triplicate) -> str:
    return f"scan {triplicate.position(triplicate.missing[0])} of {len(triplicate.replicates)}"
