"""Measuring one sample as a model needs it, and judging it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nirfield.errors import AlreadyJudged, NirfieldError, OtherReference
from nirfield.measuring.bench import Bench
from nirfield.measuring.cuvettes import describe, inside, path_mm
from nirfield.measuring.expectation import Expectation, measured, spectra_of
from nirfield.measuring.run import Run
from nirfield.measuring.study import interleaved
from nirfield.measuring.triplicate import REPLICATES, Triplicate
from nirfield.project import StoredCheck
from nirfield.project.samples import clean_sample_id
from nirfield_drivers.spectrum import Spectrum
from nirfield_models.errors import ModelError
from nirfield_models.frozen.classifier import Classifier
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.results import Result

_COLD = "The warm-up was skipped, which can cause this: check again once it is over."


class FieldCheck(Run):
    """Making one refuses whatever the model cannot judge. Once the run is done, it has a `result`.

    `modes` need only name the cuvette for a model that names none. `stored` is the result in the project,
    and stays None for a check that was given up before any scan.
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
        label: str = "",
        modes: Sequence[str] | None = None,
    ) -> None:
        super().__init__(bench, label.strip())
        self.model, self._model_name = model, model_name
        self.sample = clean_sample_id(sample)
        if claim is None and model.classes:
            claim = bench.project.samples.claim_of(self.sample, model.target)
        self.claim = _known_claim(model, claim)
        self.modes = _modes(model, modes)
        self._inputs = dict(zip(self.modes, model.inputs, strict=True))
        self._check_bench()
        known_as = bench.project.samples.agreed_label(self.sample, self._label)
        self._triplicates = [
            Triplicate(self.sample, mode, known_as or self.claim or "", _replicates(needs.replicates))
            for mode, needs in self._inputs.items()
        ]
        self._checksum = model.checksum
        self.result: Result | None = None
        self.stored: StoredCheck | None = None

    @property
    def progress(self) -> tuple[int, int]:
        return sum(len(t.scans) for t in self._triplicates), sum(len(t.replicates) for t in self._triplicates)

    @property
    def modes_left(self) -> list[str]:
        return [] if self.skipped else [t.mode for t in self._triplicates if t.missing]

    def _next_triplicate(self) -> Triplicate | None:
        unfinished = next((triplicate for triplicate in self._triplicates if triplicate.missing), None)
        if unfinished and not self.skipped:
            return unfinished
        if self.result is None:
            self._conclude(unfinished)
        return None

    def _expectation(self, mode: str) -> Expectation:
        return Expectation.of_model(self._inputs[mode])

    def _refusal(self, spectrum: Spectrum, mode: str) -> str | None:
        scan = measured(spectrum.wavelengths_nm, spectrum.absorbance)
        try:
            self._inputs[mode].accept(replace(scan, configuration=spectrum.configuration))
        except ModelError as error:
            return str(error)
        return None

    def _check_bench(self) -> None:
        bench, kind = self.bench, self.bench.references.kind
        self.model.check_source(bench.instrument.simulated)
        bench.require_holder(self.modes)
        for needs in self.model.inputs:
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
            result = self.model.predict([spectra_of(scan) for scan in scans], self.claim)[0]
            if result.status != "ok" and not all(scan.warmed_up for scan in scans):
                result = replace(result, reason=f"{result.reason} {_COLD}")
        else:
            scans += [scan for triplicate in self._triplicates for scan in triplicate.rejected]
            why = self.skipped[self.sample] or "scans are missing."
            result = Result(
                sample=self.sample,
                kind="class" if self.model.classes else "quantity",
                status="bad_scan",
                reason=f"Not finished{inside(unfinished.mode)}: {why}",
                simulated=self.bench.instrument.simulated,
                claim=self.claim,
            )
        if scans:
            self.stored = self.bench.project.checks.add(
                [{**result.as_json(), "target": self.model.target}],
                scans,
                model_name=self._model_name,
                model_checksum=self._checksum,
                claim=self.claim,
                override=self.bench.override,
            )
        self.result = result


def field_checks(
    bench: Bench, sample: str | None, model: Model, model_name: str, *, again: bool = False, **options: Any
) -> list[FieldCheck]:
    """Of `sample`, or of each listed sample that the model has yet to judge. `options` go to each check."""
    samples = [sample] if sample is not None else interleaved(bench.sample_list())
    if sample is None and not again:
        judged = bench.project.checks.judged_samples(model.checksum)
        samples = [listed for listed in samples if listed not in judged]
    if not samples:
        raise AlreadyJudged("This model has judged every listed sample.")
    # In a list, a claim for all gives way to a sample's own.
    own = bench.project.samples.claims() if sample is None and model.classes else {}
    claim = options.pop("claim", None)
    return [
        FieldCheck(bench, name, model, model_name=model_name, claim=own.get(name, claim), **options)
        for name in samples
    ]


def _replicates(needed: int) -> range:
    return range(1, max(needed, REPLICATES) + 1)


def _known_claim(model: Model, claim: str | None) -> str | None:
    if claim is None:
        return None
    if not isinstance(model.judge, Classifier):
        raise ModelError("This model gives a value, not a class, so it cannot check a claim.")
    return model.judge.known_class(claim)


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
