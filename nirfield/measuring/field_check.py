"""Measuring one sample as a model needs it, and judging it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from typing import Any

from nirfield.errors import AlreadyJudged, NirfieldError, OtherReference
from nirfield.measuring.bench import Bench
from nirfield.measuring.cuvettes import describe, inside, path_mm
from nirfield.measuring.expectation import Expectation, batches_of, measured
from nirfield.measuring.run import Run
from nirfield.measuring.study import interleaved
from nirfield.measuring.triplicate import REPLICATES, Triplicate
from nirfield.modelling.health import alarm
from nirfield.project import StoredCheck, StoredScan
from nirfield.project.samples import clean_sample_id
from nirfield_drivers.spectrum import Spectrum
from nirfield_models.errors import ModelError
from nirfield_models.frozen.difference import with_difference
from nirfield_models.frozen.inputs import ModeInput
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.results import NOT_JUDGED, Result, overall

_COLD = "The warm-up was skipped, which can cause this."


class FieldCheck(Run):
    """Making one refuses whatever the model cannot judge. Once the run is done, it has `results`.

    Without a `claim`, the sample is held to its own in the project, or else to `default_claim`.
    `modes` need only name the cuvette for a model that names none. `stored` is the check in the project,
    and stays None for one that was given up before any scan. After an inconclusive check, the next of that
    sample is its further portion: it is judged together with `first_portion`, and is final.
    """

    purpose = "check"

    def __init__(
        self,
        bench: Bench,
        sample: str,
        model: Model,
        *,
        model_name: str,
        claim: str | None = None,
        default_claim: str | None = None,
        label: str = "",
        modes: Sequence[str] | None = None,
    ) -> None:
        super().__init__(bench, label.strip())
        self.model, self._model_name = model, model_name
        self.sample = clean_sample_id(sample)
        self.claim = _listed_claim(bench, self.sample, model) if claim is None else model.known_class(claim)
        if self.claim is None and default_claim is not None:
            self.claim = model.known_class(default_claim)
        self._asked: dict[str, Any] = {"claim": claim, "default_claim": default_claim, "modes": modes}
        self.modes, self.repack = _modes(model, modes), model.repack
        self._inputs = dict(zip(self.modes, model.inputs, strict=True))
        self._check_bench()
        known_as = bench.project.samples.agreed_label(self.sample, self._label)
        self._checksum = model.checksum
        self.first_portion = bench.project.checks.awaiting_portion(self.sample, self._checksum, self.claim)
        self._check_not_final()
        self._triplicates = [
            Triplicate(
                self.sample,
                mode,
                known_as or self.claim or "",
                _replicates(needs.replicates),
                repack=self.repack,
                further_portion=self.first_portion is not None,
            )
            for mode, needs in self._inputs.items()
        ]
        self.results: list[Result] = []
        self.stored: StoredCheck | None = None

    @property
    def result(self) -> Result | None:
        """The one of the `results` that decides the verdict."""
        return overall(self.results) if self.results else None

    @cached_property
    def alarm(self) -> str:
        """What the project's earlier checks show to be wrong with the model. Empty if nothing."""
        return alarm(self.bench.project, self.model)

    @property
    def awaits_portion(self) -> bool:
        return self.stored is not None and self.stored.awaits_portion

    def again(self, bench: Bench) -> "FieldCheck":
        """The same check once more: the further portion, if this one awaits it."""
        return FieldCheck(
            bench, self.sample, self.model, model_name=self._model_name, label=self._label, **self._asked
        )

    @property
    def progress(self) -> tuple[int, int]:
        return sum(len(t.scans) for t in self._triplicates), sum(len(t.replicates) for t in self._triplicates)

    @property
    def modes_left(self) -> list[str]:
        return [] if self.skipped else [t.mode for t in self._triplicates if t.missing]

    def _next_triplicate(self) -> Triplicate | None:
        unfinished = next((triplicate for triplicate in self._triplicates if triplicate.missing), None)
        if unfinished and not self.skipped:
            # Settled before the first scan, so that the verdict need not wait for it.
            _ = self.alarm
            return unfinished
        if not self.results:
            self._conclude(unfinished)
        return None

    def _expectation(self, mode: str) -> Expectation:
        return Expectation.of_model(self._inputs[mode])

    def _refusal(self, spectrum: Spectrum, mode: str) -> str | None:
        scan = measured(spectrum.wavelengths_nm, spectrum.absorbance)
        try:
            for needs in self._inputs_of_heads(self._inputs[mode].name):
                needs.accept(replace(scan, configuration=spectrum.configuration))
        except ModelError as error:
            return str(error)
        return None

    def _inputs_of_heads(self, mode: str) -> list[ModeInput]:
        return [needs for head in self.model.heads for needs in head.inputs if needs.name in (mode, "")]

    def _check_not_final(self) -> None:
        today = datetime.now().astimezone().date()
        for check in self.bench.project.checks.of_sample(self.sample):
            same = (check.model_checksum, check.claim, check.time.astimezone().date()) == (
                self._checksum,
                self.claim,
                today,
            )
            if same and check.first_portion and check.status not in ("ok", *NOT_JUDGED):
                raise NirfieldError(
                    f"{self.sample} has been judged on two portions today, which is final. "
                    "Send it to the laboratory."
                )

    def _check_bench(self) -> None:
        bench, kind = self.bench, self.bench.references.kind
        self.model.check_source(bench.instrument.simulated)
        bench.require_holder(self.modes)
        for needs in (needs for head in self.model.heads for needs in head.inputs):
            if {needs.reference_kind, kind} == {"white", "factory"}:
                raise OtherReference(
                    f"The model needs the {needs.reference_kind} reference, not the {kind} one."
                )
            needs.check_setup(bench.configuration, kind)
            if (axis := bench.wavelengths_nm) is not None:
                needs.accept(measured(axis, 0 * axis))

    def _conclude(self, unfinished: Triplicate | None) -> None:
        scans = [scan for triplicate in self._triplicates for scan in triplicate.accepted]
        if unfinished is None:
            results = self._judge(scans)
        else:
            scans += [scan for triplicate in self._triplicates for scan in triplicate.rejected]
            results = self._not_finished(unfinished)
        if scans:
            self.stored = self.bench.project.checks.add(
                [result.as_json() for result in results],
                scans,
                model_name=self._model_name,
                model_checksum=self._checksum,
                first_portion=self.first_portion,
                override=self.bench.override,
                claim=self.claim,
                alarm=self.alarm,
            )
        self.results = results

    def _judge(self, scans: Sequence[StoredScan]) -> list[Result]:
        first = self.bench.project.scans.get(self.first_portion.scan_ids) if self.first_portion else []
        batches = [
            *batches_of(first),
            *(replace(each, portion=1 + bool(first)) for each in batches_of(scans)),
        ]
        judged = self.model.predict(batches, {self.sample: self.claim or ""})
        results = [with_difference(self.model, result, batches) for result in judged]
        deciding = overall(results)
        cold = deciding.status != "ok" and not all(scan.warmed_up for scan in scans)
        return [replace(r, reason=f"{r.reason} {_COLD}") if cold and r is deciding else r for r in results]

    def _not_finished(self, unfinished: Triplicate) -> list[Result]:
        why = self.skipped[self.sample] or "scans are missing."
        return [
            Result(
                sample=self.sample,
                target=target,
                kind=head.judge.kind,
                status="bad_scan",
                reason=f"Not finished{inside(unfinished.mode)}: {why}",
                simulated=self.bench.instrument.simulated,
                claim=self.claim,
            )
            for target, head in {head.target: head for head in self.model.heads}.items()
        ]


def field_checks(
    bench: Bench, sample: str | None, model: Model, model_name: str, *, again: bool = False, **options: Any
) -> list[FieldCheck]:
    """Of `sample`, or of each listed sample that the model has yet to judge. `options` go to each check."""
    samples = [sample] if sample is not None else _listed_to_check(bench)
    if sample is None and not again:
        judged = bench.project.checks.judged_samples(model.checksum)
        samples = [listed for listed in samples if listed not in judged]
    if not samples:
        raise AlreadyJudged("This model has judged every listed sample.")
    # In a list, a claim for all gives way to a sample's own.
    own = bench.project.samples.claims() if sample is None and model.classes else {}
    claim = options.pop("claim", None)
    return [
        FieldCheck(bench, name, model, model_name=model_name, claim=None if name in own else claim, **options)
        for name in samples
    ]


def _listed_to_check(bench: Bench) -> list[str]:
    """A list that grew after a study is of new samples to check. Only without those is the study checked."""
    listed, studied = interleaved(bench.sample_list()), bench.project.scans.studied()
    return [sample for sample in listed if sample not in studied] or listed


def _replicates(needed: int) -> range:
    return range(1, max(needed, REPLICATES) + 1)


def _listed_claim(bench: Bench, sample: str, model: Model) -> str | None:
    """Of several listed classes, the narrowest. A listed `label` serves any head that knows it."""
    heads = sorted(
        (head for head in model.heads if head.classes),
        key=lambda head: (not head.depends_on, -len(head.classes)),
    )
    claim_of = partial(bench.project.samples.claim_of, sample)
    label = model.spelt(claim_of("label") or "")
    claims = (claim_of(head.target) or label * (label in head.classes) for head in heads)
    return next(map(model.spelt, filter(None, claims)), None)


def _modes(model: Model, given: Sequence[str] | None) -> tuple[str, ...]:
    needed = tuple(mode.name for mode in model.inputs)
    names = ", ".join(map(describe, needed))
    if len(needed) > 1 and not all(map(path_mm, needed)):
        raise NirfieldError(
            f"The model joins {names}, which are not cuvettes of one instrument. Measure each apart, "
            "and judge them with `nirfield predict`."
        )
    if not given:
        return needed
    if needed == ("",):
        if len(given) > 1:
            raise NirfieldError("The model takes one cuvette. Name only the one that it was calibrated in.")
        return tuple(given)
    if sorted(path_mm(mode) or 0 for mode in given) != sorted(path_mm(mode) or 0 for mode in needed):
        raise NirfieldError(
            f"The model needs scans in {names}, not in {', '.join(map(describe, given))}. "
            "Name no cuvette, to be asked for the right ones."
        )
    return needed
