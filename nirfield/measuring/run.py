"""The one state machine behind every kind of measuring."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from nirfield.errors import NirfieldError
from nirfield.measuring import prompts
from nirfield.measuring.bench import Bench
from nirfield.measuring.expectation import Expectation
from nirfield.measuring.prompts import Answer, Prompt
from nirfield.measuring.recording import Rejection, overrule, record
from nirfield.measuring.triplicate import Triplicate
from nirfield.project import NewScan, Purpose, StoredScan
from nirfield_drivers.errors import ConnectionLost, DriverError, NameContradiction, ScanCancelled
from nirfield_drivers.spectrometer import ScanRequest
from nirfield_drivers.spectrum import Spectrum

#: So soon after a scan or a reference, a triplicate is not held up for a new reference.
REFERENCE_GRACE_S = 120


@dataclass
class _Visit:
    """The state of the triplicate that is being measured."""

    triplicate: Triplicate
    loaded: bool = False
    #: The prompt in force was answered by the instrument's button.
    pressed: bool = False
    grace_until: float = -math.inf
    reference_problem: str = ""
    contradiction: str | None = None
    rejection: Rejection | None = None
    #: Measured, but the project could not take it yet.
    unsaved: NewScan | None = None


class Run(ABC):
    """`next` says what is due and `step` does it. Both may talk to the instrument: call them from one thread.

    An instrument's faults become prompts. What they do raise, such as a full disk, leaves the run where it
    was. Any thread may read `prompt`, `sample`, `mode`, `scans` and `progress`.
    """

    purpose: ClassVar[Purpose]
    #: The operator repacks the sample between its scans.
    repack = False

    def __init__(self, bench: Bench, label: str = "") -> None:
        self.bench = bench
        self.prompt: Prompt | None = None
        #: What is being asked for.
        self.sample = self.mode = ""
        #: The accepted scans of the triplicate last worked on, to plot.
        self.scans: tuple[StoredScan, ...] = ()
        #: The samples that were given up, each with the last reason if there was one.
        self.skipped: dict[str, str] = {}
        self._label = label
        self._visit: _Visit | None = None
        #: Whether the last scan or reference succeeded, until a prompt has rung for it.
        self._succeeded: bool | None = None

    @property
    @abstractmethod
    def progress(self) -> tuple[int, int]:
        """Scans accepted, and scans wanted."""

    @property
    @abstractmethod
    def modes_left(self) -> list[str]:
        """The mode of each triplicate that is still to be finished."""

    @property
    def failures(self) -> int:
        """Failed attempts at the triplicate in hand."""
        return self._visit.triplicate.failures if self._visit else 0

    @abstractmethod
    def _next_triplicate(self) -> Triplicate | None:
        """The first that is neither complete nor skipped. If there is none, the run concludes here."""

    def _expectation(self, mode: str) -> Expectation | None:
        return None

    def _refusal(self, spectrum: Spectrum, mode: str) -> str | None:
        """Why retaking this scan would not help, as with a wavelength range that the model lacks."""
        return None

    def next(self) -> Prompt:
        with self.bench.lock:
            if self._visit:
                self._visit.pressed = False
            prompt = self._due()
            self.prompt = self._with_button(prompt) if self.bench.trigger == "button" else prompt
        return self.prompt

    def pressed(self) -> bool:
        """Whether it is time for `step`, because the button has answered the prompt or no longer can."""
        with self.bench.lock:
            if not (self.prompt and self.prompt.by_button and self._visit):
                return False
            try:
                self._visit.pressed = self.bench.spectrometer.pressed()
            except DriverError as error:
                if isinstance(error, ConnectionLost):
                    self.bench.lose(error)
                self.prompt, self._succeeded = None, False
            return self.prompt is None or self._visit.pressed

    def step(self, answer: Answer = "go", cancelled: Callable[[], bool] = lambda: False) -> StoredScan | None:
        """Act on the prompt last shown, and return the scan if one was stored.

        If something else has come due meanwhile, nothing is measured: what the operator put in the beam
        was meant for the old prompt. `cancelled` is polled while the instrument is waited for.
        """
        with self.bench.lock:
            shown, visit, self.prompt = self.prompt, self._visit, None
            if shown is None or visit is None or answer not in shown.choices:
                return None
            if answer == "go" and (shown.leads_to_scan or shown.kind == "scan"):
                self._succeeded = False
            try:
                return self._act(shown, answer, visit, cancelled)
            except ConnectionLost as error:
                self.bench.lose(error)
            except ScanCancelled:
                visit.loaded = False
            return None

    def _due(self) -> Prompt:
        visit = self._current_visit()
        if visit is None:
            return prompts.DONE
        triplicate, references = visit.triplicate, self.bench.references
        if visit.unsaved:
            return prompts.scan(triplicate)
        if self.purpose == "check" and (check := self.bench.failed_check) and not self.bench.override:
            return prompts.failed_check(check)
        why = None if self.bench.warm_up.due else self._why_reference(visit)
        if self.bench.lost is not None:
            return prompts.reconnect(self.bench.lost)
        if self.bench.warm_up.due:
            return prompts.warm_up(self.bench.warm_up.remaining_s)
        if visit.contradiction:
            return prompts.name(visit.contradiction)
        if visit.rejection:
            return prompts.retake(triplicate, visit.rejection.text, visit.rejection.keepable)
        if why is not None:
            step = references.next_step(triplicate.mode)
            return prompts.reference(step, triplicate.mode, visit.reference_problem or why)
        return prompts.scan(triplicate) if visit.loaded else prompts.load(triplicate)

    def _with_button(self, prompt: Prompt) -> Prompt:
        """The instrument is readied before the prompt is shown, so that no earlier press can answer it."""
        if prompt.leads_to_scan and (visit := self._visit):
            try:
                self._ready_button(prompt, visit.triplicate)
                prompt = replace(prompt, by_button=True)
            except ConnectionLost as error:
                self.bench.lose(error)
                prompt, self._succeeded = self._due(), False
            except DriverError as error:
                visit.triplicate.failures += 1
                prompt = replace(prompt, text=f"{prompt.text} The button is not ready. {error}")
                self._succeeded = False
        if prompt.automatic or self._succeeded is None:
            return prompt
        succeeded, self._succeeded = self._succeeded, None
        return replace(prompt, bells=prompts.DONE_BELLS if succeeded else prompts.FAILED_BELLS)

    def _ready_button(self, prompt: Prompt, triplicate: Triplicate) -> None:
        if prompt.kind == "reference":
            self.bench.references.ready_button(triplicate.mode)
        else:
            self.bench.spectrometer.start(replace(self._request(triplicate), trigger="button"))
            self.bench.connection.load(triplicate.sample, triplicate.mode, triplicate.label)

    def _request(self, triplicate: Triplicate) -> ScanRequest:
        kept = self.bench.references.get(triplicate.mode)
        return ScanRequest(
            sample=triplicate.sample,
            mode=triplicate.mode,
            replicate=triplicate.missing[0],
            reference=kept.reference if kept else None,
        )

    def _current_visit(self) -> _Visit | None:
        visit = self._visit
        if visit is None or not visit.triplicate.missing or visit.triplicate.sample in self.skipped:
            triplicate = self._next_triplicate()
            self._visit = _Visit(triplicate) if triplicate else None
            if triplicate:
                self.sample, self.mode = triplicate.sample, triplicate.mode
        return self._visit

    def _why_reference(self, visit: _Visit) -> str | None:
        references, mode = self.bench.references, visit.triplicate.mode
        if references.kind != "white":
            return None
        if self.bench.connection.clock.monotonic() < visit.grace_until and not references.under_way(mode):
            return None
        return references.why_due(mode, self.bench.poll().temperature_c)

    def _act(
        self, shown: Prompt, answer: Answer, visit: _Visit, cancelled: Callable[[], bool]
    ) -> StoredScan | None:
        triplicate = visit.triplicate
        match shown.kind, answer:
            case "reconnect", _:
                self.bench.reconnect()
                visit.loaded, visit.contradiction, visit.grace_until = False, None, -math.inf
            case "failed check", _:
                self.bench.override_failed_check("Overridden at the prompt.")
            case "warm-up", "skip":
                self.bench.warm_up.skip()
            case "warm-up", _:
                self.bench.warm_up.wait()
            case "reference", _:
                self._take_reference(visit)
            case "name", _:
                return self._scan(visit, cancelled, "accept" if answer == "keep" else "skip")
            case _, "skip":
                self.skipped[triplicate.sample] = visit.rejection.text if visit.rejection else ""
            case _, "keep" if visit.rejection:
                overrule(self.bench.project, triplicate, visit.rejection)
                visit.rejection, self.scans = None, triplicate.accepted
            case _ if visit.unsaved:
                return self._save(visit, visit.unsaved)
            case _:
                visit.rejection = None
                if self._why_reference(visit) is None and self.bench.lost is None:
                    return self._scan(visit, cancelled)
        return None

    def _take_reference(self, visit: _Visit) -> None:
        visit.loaded, visit.reference_problem = False, ""
        try:
            if self.bench.references.take_step(visit.triplicate.mode, visit.pressed):
                self._extend_grace(visit)
            self._succeeded = True
        except ConnectionLost:
            raise
        except DriverError as error:
            visit.reference_problem = str(error)
            visit.triplicate.failures += 1

    def _scan(
        self, visit: _Visit, cancelled: Callable[[], bool], misnamed: Literal["ask", "accept", "skip"] = "ask"
    ) -> StoredScan | None:
        triplicate, kept = visit.triplicate, self.bench.references.get(visit.triplicate.mode)
        visit.loaded, visit.contradiction = True, None
        self.bench.connection.load(triplicate.sample, triplicate.mode, triplicate.label)
        device = self.bench.spectrometer
        request = replace(self._request(triplicate), misnamed=misnamed, cancelled=cancelled)
        try:
            spectrum = device.collect(request) if visit.pressed else device.scan(request)
        except (ConnectionLost, ScanCancelled):
            raise
        except NameContradiction as error:
            visit.contradiction = str(error)
            return None
        except DriverError as error:
            visit.rejection = Rejection(f"the scan failed. {error}")
            triplicate.failures += 1
            return None
        visit.unsaved = NewScan(
            spectrum=spectrum,
            sample=request.sample,
            mode=request.mode,
            replicate=request.replicate,
            purpose=self.purpose,
            label=self._label,
            reference_id=kept.id if kept else None,
            ceiling=self.bench.traits.absorbance_ceiling,
            warmed_up=not self.bench.warm_up.remaining_s,
            repacked=triplicate.repack,
        )
        self._extend_grace(visit)
        return self._save(visit, visit.unsaved)

    def _save(self, visit: _Visit, scan: NewScan) -> StoredScan:
        project, triplicate = self.bench.project, visit.triplicate
        if refusal := self._refusal(scan.spectrum, scan.mode):
            project.scans.add(scan, rejection=refusal)
            visit.unsaved, visit.loaded = None, False
            raise NirfieldError(refusal)
        stored, visit.rejection = record(project, triplicate, scan, self._expectation(scan.mode))
        visit.unsaved, self.scans = None, triplicate.accepted
        visit.loaded, self._succeeded = not triplicate.repack, visit.rejection is None
        return stored

    def _extend_grace(self, visit: _Visit) -> None:
        visit.grace_until = self.bench.connection.clock.monotonic() + REFERENCE_GRACE_S
