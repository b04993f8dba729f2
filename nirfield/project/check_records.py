"""A check as the project hands it back: one sample, one set of scans, and a result for each target."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from nirfield.project.records import InstrumentCheck
from nirfield_models.frozen.next_step import CORRECT_THE_CLAIM
from nirfield_models.frozen.results import STATUSES

Row = dict[str, str | int | float | None]

_ANSWER_COLUMNS = (
    "status",
    "claim",
    "label",
    "value",
    "low",
    "high",
    "unit",
    "reason",
    "nearest",
    "estimate",
)


@dataclass(frozen=True)
class Notes:
    """What the operator notes with checks."""

    place: str = ""
    lot: str = ""
    comment: str = ""

    def __bool__(self) -> bool:
        return any(asdict(self).values())

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.place, self.lot and f"lot {self.lot}", self.comment]))


@dataclass(frozen=True, kw_only=True)
class InstrumentState:
    warmed_up: bool
    reference_kind: str
    #: Of the oldest reference that the scans used. None if the instrument keeps its own.
    reference_time: datetime | None
    #: The last one before the verdict.
    instrument_check: InstrumentCheck | None
    #: Why the operator went on without an instrument check that passed.
    override: str


@dataclass(frozen=True, kw_only=True)
class StoredCheck:
    id: int
    sample: str
    claim: str | None
    #: For each target, the object that `--json` prints: `target`, `status`, `reason`, and the rest.
    answers: tuple[dict[str, Any], ...]
    scan_ids: tuple[int, ...]
    #: The inconclusive check that this one was judged together with. Its scans are among `scan_ids`.
    first_portion: int | None
    #: The check of a further portion, whose verdict stands in place of this one.
    superseded_by: int | None
    model_name: str
    model_checksum: str
    #: What was wrong with the model in this project at the time.
    alarm: str
    notes: Notes
    instrument: str
    instrument_state: InstrumentState
    simulated: bool
    operator: str
    time: datetime
    #: The class that a person has confirmed, by target.
    confirmed: dict[str, str]
    #: The sample's current lab values, whenever they arrived.
    lab_values: dict[str, float]

    @property
    def status(self) -> str:
        """The overall verdict: the gravest of the results."""
        return min((str(answer["status"]) for answer in self.answers), key=STATUSES.index)

    @property
    def awaits_portion(self) -> bool:
        unsettled = self.status == "inconclusive" and self.first_portion is None
        return unsettled and self.superseded_by is None and not self.awaits_other_claim

    @property
    def awaits_other_claim(self) -> bool:
        """The model does not know the claim, which no further portion can mend."""
        return any(CORRECT_THE_CLAIM in answer.get("reason", "") for answer in self.answers)

    @property
    def instrument_checked_that_day(self) -> bool:
        last = self.instrument_state.instrument_check
        return last is not None and last.time.date() == self.time.date()

    @property
    def class_target(self) -> str:
        """Of several that name classes, the one that judged the claim."""
        classes = [answer for answer in self.answers if "label" in answer] or [{"target": "label"}]
        return str(min(classes, key=lambda answer: answer.get("claim") != self.claim)["target"])

    @property
    def proposed_label(self) -> str | None:
        """The class that the check passed as."""
        labels = (answer.get("label") for answer in self.answers if answer["target"] == self.class_target)
        return next(labels, None) if self.status == "ok" else None

    @property
    def results(self) -> list["StoredResult"]:
        return [StoredResult(self, answer) for answer in self.answers]

    def origin(self) -> Row:
        return {
            "time": _time(self.time),
            "operator": self.operator,
            "instrument": self.instrument,
            "simulated": "yes" if self.simulated else "no",
            "model": self.model_name,
            "model_checksum": self.model_checksum,
            "check": self.id,
            "scans": " ".join(map(str, self.scan_ids)),
        }

    def circumstances(self) -> Row:
        state = self.instrument_state
        checked = state.instrument_check
        return {
            **{name: text or None for name, text in asdict(self.notes).items()},
            "warmed_up": "yes" if state.warmed_up else "no",
            "reference": state.reference_kind,
            "reference_time": _time(state.reference_time),
            "instrument_check": ("passed" if checked.passed else "failed") if checked else None,
            "instrument_check_time": _time(checked.time if checked else None),
            "override": state.override or None,
            "alarm": self.alarm or None,
            "first_portion": self.first_portion,
            "superseded_by": self.superseded_by,
        }


@dataclass(frozen=True)
class StoredResult:
    """What one check says of one target."""

    check: StoredCheck
    answer: dict[str, Any]

    @property
    def sample(self) -> str:
        return self.check.sample

    @property
    def target(self) -> str:
        return str(self.answer["target"])

    @property
    def status(self) -> str:
        return str(self.answer["status"])

    @property
    def lab_value(self) -> float | None:
        values = self.check.lab_values.items()
        return next((value for name, value in values if name.casefold() == self.target.casefold()), None)

    def as_row(self) -> Row:
        """Flat, and with the same columns for a class and a quantity."""
        check = self.check
        return {
            "sample": check.sample,
            "target": self.target,
            **{name: self.answer.get(name) for name in _ANSWER_COLUMNS},
            **check.origin(),
            "overall_status": check.status,
            "adulterant": self.answer.get("adulterant"),
            "lab_value": self.lab_value,
            "confirmed": check.confirmed.get(self.target),
            **check.circumstances(),
        }


def _time(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None
