"""A whole model: scans in, one result a sample out."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.errors import ModelError
from nirfield_models.frozen import file
from nirfield_models.frozen.classifier import Classifier
from nirfield_models.frozen.inputs import ModeInput
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.quantifier import Quantifier
from nirfield_models.frozen.results import TRUSTED, Result, Results
from nirfield_models.frozen.spectra import Spectra


class Model(Part, tag="model"):
    method: str
    target: str
    inputs: tuple[ModeInput, ...]
    judge: Classifier | Quantifier
    #: Trained on simulated data.
    simulated: bool
    #: Beat chance, or the mean, on samples that it had not seen.
    useful: bool
    validation: dict[str, Any]
    provenance: dict[str, Any]

    @property
    def classes(self) -> tuple[str, ...]:
        """Empty for a model of a quantity."""
        return self.judge.classes if isinstance(self.judge, Classifier) else ()

    @property
    def specification(self) -> str:
        return self.judge.specification if isinstance(self.judge, Quantifier) else ""

    @cached_property
    def checksum(self) -> str:
        return file.checksum(self)

    def band(self, label: str, mode: int = 0) -> tuple[Floats, Floats, Floats]:
        """The axis of `inputs[mode]`, and the lower and upper edge of a class's spectra on it."""
        if not isinstance(self.judge, Classifier):
            raise ModelError("This model gives a value, not a class.")
        band, row = self.judge.bands[mode], self.classes.index(self.judge.known_class(label))
        return self.inputs[mode].axis, band.low[row], band.high[row]

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        file.write(self, Path(path), overwrite)

    def check_source(self, simulated: bool) -> None:
        if self.simulated and not simulated:
            raise ModelError(
                "This model was trained on simulated data, so it says nothing about real samples. "
                "Train one on scans from a real instrument."
            )

    def predict(self, spectra: Spectra | Sequence[Spectra], claim: str | None = None) -> Results:
        """Judge each sample from the mean of its scans in each mode."""
        given = [spectra] if isinstance(spectra, Spectra) else spectra
        by_mode = self.sort_by_mode(given)
        samples = list(dict.fromkeys(chain.from_iterable(batch.samples for batch in given)))
        numbers = dict(zip(samples, count()))
        owned = [[(batch, batch.owners(numbers)) for batch in batches] for batches in by_mode]
        simulated = np.zeros(len(samples), bool)
        for batch, owners in (pair for pairs in owned for pair in pairs):
            self.check_source(batch.simulated)
            simulated[owners] |= batch.simulated
        readings = [mode.read(pairs, len(samples)) for mode, pairs in zip(self.inputs, owned, strict=True)]
        judged = self.judge.judge(self.inputs, readings, claim)

        failed = (judged.status == "unknown") | (judged.status == "mismatch")
        other_unit = failed & np.any([mode.other_unit for mode in readings], axis=0)
        no_use = (judged.status != "bad_scan") & (not self.useful)
        status = np.select([no_use, other_unit], ["unknown", "not_transferred"], judged.status)

        def result(row: int) -> Result:
            fields, verdict = judged.details(row), status[row].item()
            if verdict not in TRUSTED:
                fields.update(label=None, value=None, low=None, high=None)
            if no_use[row]:
                fields["reason"] = f"This model did no better than {self.baseline} in validation."
            elif other_unit[row]:
                fields["reason"] = (
                    "No verdict: the model has never seen this instrument, and the spectrum does not pass "
                    "on it. Adapt the model with `nirfield transfer`."
                )
            return Result(sample=samples[row], status=verdict, simulated=bool(simulated[row]), **fields)

        return Results(samples, status, judged.answers, result)

    @property
    def baseline(self) -> str:
        return "chance" if self.classes else "guessing the mean"

    def sort_by_mode(self, batches: Sequence[Spectra]) -> list[list[Spectra]]:
        """The batches for each input. A lone mode needs no name, unless both sides give one."""
        given = list(dict.fromkeys(batch.mode for batch in batches))
        needed = [mode.name for mode in self.inputs]
        if len(needed) == len(given) == 1 and not (needed[0] and given[0]):
            return [list(batches)]
        if needed == [""]:
            raise ModelError(f"The model takes one mode, but the data has {_list(given)}. Give only one.")
        if missing := [name for name in needed if name not in given]:
            raise ModelError(
                f"The model needs scans in {_list(needed)}, but the data has {_list(given)}. "
                f"Measure in {_list(missing)}, or name each file's mode, as in {missing[0]}=FILE."
            )
        return [[batch for batch in batches if batch.mode == name] for name in needed]


def _list(modes: Sequence[str]) -> str:
    return ", ".join(mode or "an unnamed mode" for mode in modes) or "none"


def load_model(path: str | PathLike[str]) -> Model:
    """Open a `.nirmodel` file. Nothing in it is ever run as code."""
    return file.read(Path(path), Model, _try_out)


def _try_out(model: Model) -> None:
    """Judge the typical spectra, so that parts which do not fit each other fail now and not in the field."""
    typical = [
        Spectra(axis=mode.axis, values=mode.typical[None], samples=[""], mode=mode.name, simulated=True)
        for mode in model.inputs
    ]
    model.predict(typical)[0]
