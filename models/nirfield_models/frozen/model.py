"""A whole model: scans in, and one result for each sample and target out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.errors import ModelError
from nirfield_models.frozen import file
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.inputs import ModeInput
from nirfield_models.frozen.judges.classes import Classifier
from nirfield_models.frozen.next_step import with_next_steps
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.results import WITHHELD, Result, Results
from nirfield_models.frozen.spectra import Owned, Spectra, numbered
from nirfield_models.words import some_of


class Model(Part, tag="model"):
    #: A head comes after the one that it depends on.
    heads: tuple[Head, ...]
    name: str = ""
    description: str = ""

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(head.target for head in self.heads))

    @property
    def classes(self) -> tuple[str, ...]:
        """What a sample can be claimed to be. Empty if every head gives a quantity."""
        return tuple(dict.fromkeys(label for head in self.heads for label in head.classes))

    @property
    def inputs(self) -> tuple[ModeInput, ...]:
        """For each mode that any head needs, the input that asks for the most replicates."""
        every = [mode for head in self.heads for mode in head.inputs]
        names = list(dict.fromkeys(mode.name for mode in every if mode.name)) or [""]
        return tuple(
            replace(max((m for m in every if m.name in (name, "")), key=lambda m: m.replicates), name=name)
            for name in names
        )

    @property
    def simulated(self) -> bool:
        return any(head.simulated for head in self.heads)

    @property
    def repack(self) -> bool:
        return any(head.repack for head in self.heads)

    @property
    def useful(self) -> bool:
        return all(head.useful for head in self.heads)

    @property
    def is_test(self) -> bool:
        """Whether a sample can fail without a claim."""
        return any(head.judge.is_test for head in self.heads)

    @cached_property
    def checksum(self) -> str:
        return file.checksum(self)

    def head(self, target: str | None = None) -> Head:
        """The one head, or the one for `target`."""
        found = [h for h in self.heads if target is None or h.target.casefold() == target.casefold()]
        if len(found) != 1:
            heads = some_of((head.target for head in self.heads), 20)
            raise ModelError(
                f"The model has {len(found)} heads for {target or 'its targets'}. It has: {heads}."
            )
        return found[0]

    def known_class(self, claim: str) -> str:
        """The class that `claim` names, whatever its letter case."""
        if not self.classes:
            raise ModelError("This model gives a value, not a class, so it cannot check a claim.")
        if (label := self.spelt(claim)) not in self.classes:
            raise ModelError(f"The model does not know '{claim}'. It knows: {some_of(self.classes, 40)}.")
        return label

    def spelt(self, claim: str) -> str:
        """`claim` as the model spells it, if that is one of its classes."""
        alike = [name for name in self.classes if name.casefold() == claim.strip().casefold()]
        return alike[0] if len(alike) == 1 else claim.strip()

    def band(self, label: str, mode: str = "") -> tuple[ModeInput, Floats, Floats]:
        """The input for `mode`, and the lower and upper edge of a class's spectra on its axis."""
        label = self.known_class(label)
        head = next(head for head in self.heads if label in head.classes)
        assert isinstance(head.judge, Classifier)
        index = next((index for index, needs in enumerate(head.inputs) if needs.name == mode), 0)
        band, row = head.judge.bands[index], head.classes.index(label)
        return head.inputs[index], band.low[row], band.high[row]

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        file.write(self, Path(path), overwrite)

    def check_source(self, simulated: bool) -> None:
        if self.simulated and not simulated:
            raise ModelError(
                "This model was trained on simulated data, so it says nothing about real samples. "
                "Train one on scans from a real instrument."
            )

    def predict(
        self, spectra: Spectra | Sequence[Spectra], claim: str | Mapping[str, str] | None = None
    ) -> Results:
        """`claim` is the class that every sample is said to be, or each one's by its id."""
        samples, batches = numbered(spectra)
        for batch, _ in batches:
            self.check_source(batch.simulated)
        claims = self._claims(samples, claim)
        by_target: dict[str, tuple[Results, Array]] = {}
        parts: list[tuple[Results, Indices]] = []
        for head in self.heads:
            if not head.depends_on:
                by_target[head.target] = self._independent(head, samples, batches, claims)
                parts.append((by_target[head.target][0], np.arange(len(samples))))
                continue
            parent, (found, said) = self.head(head.depends_on), by_target[head.depends_on]
            claimed = np.isin(said, parent.classes)
            unnamed = ~np.isin(found.status, parent.judge.trusted) & (~claimed | bool(head.applies_to))
            if len(rows := self._rows_of(head, found.answers, unnamed)):
                held_to = np.where(claimed, said, found.answers)
                own = head.predict(
                    samples, batches, self._claims_for(head, claims) if head.classes else held_to
                )
                parts.append((_without_class(own, found, unnamed), rows))
        results = parts[0][0] if len(parts) == 1 else Results.interleaved(parts)
        return with_next_steps(results, self.classes, len(parts))

    def _independent(
        self, head: Head, samples: Sequence[str], batches: Sequence[Owned], claims: Array
    ) -> tuple[Results, Array]:
        """Its results, and the claims that it held the samples to.

        To claim a brand of milk is to claim milk, so a juice fails here, though no head of brands sees it.
        """
        own = stated = self._claims_for(head, claims)
        found = head.predict(samples, batches, stated)
        dependents = [each for each in self.heads if each.depends_on == head.target]
        for label in {label for each in dependents for label in each.classes} - set(head.classes):
            implied = [name for each in dependents if label in each.classes for name in each.applies_to]
            own = np.where((claims == label) & ~np.isin(found.answers, implied), implied[0], own)
        return found if (own == stated).all() else head.predict(samples, batches, own), own

    def _claims(self, samples: Sequence[str], claim: str | Mapping[str, str] | None) -> Array:
        if isinstance(claim, str):
            return np.full(len(samples), self.known_class(claim))
        if not claim:
            return np.full(len(samples), "")
        spellings = {text: self.spelt(text) for text in {"", *claim.values()}}
        return np.array([spellings[claim.get(sample, "")] for sample in samples], str)

    def _claims_for(self, head: Head, claims: Array) -> Array:
        """Those that it knows. The first class head also takes those that no head knows, and passes none."""
        first = head is next((each for each in self.heads if each.classes), None)
        return np.where(np.isin(claims, head.classes) | (~np.isin(claims, self.classes) & first), claims, "")

    def _rows_of(self, head: Head, nearest: Array, unnamed: Mask) -> Indices:
        """The samples that `head` answers. A target's first head also stands in for those of no class."""
        if not head.applies_to:
            return np.arange(len(nearest))
        alike = [each for each in self.heads if each.target == head.target]
        taken = np.isin(nearest, [label for each in alike for label in each.applies_to])
        return np.flatnonzero(np.isin(nearest, head.applies_to) | (unnamed & ~taken & (head is alike[0])))


def _without_class(own: Results, classes: Results, unnamed: Mask) -> Results:
    """Where the class head names no class, a head that depends on it takes its status."""

    def result(row: int) -> Result:
        if not unnamed[row]:
            return own[row]
        reason = f"No answer until the sample's '{classes.targets[row]}' is known."
        changes: dict[str, Any] = WITHHELD | {
            "status": classes.status[row].item(),
            "reason": reason,
            "specification": "",
        }
        return replace(own[row], **changes)

    return replace(own, status=np.where(unnamed, classes.status, own.status), _result=result)


def load_model(path: str | PathLike[str]) -> Model:
    """Open a `.nirmodel` file. Nothing in it is ever run as code."""
    return file.read(Path(path), Model, _try_out)


def _try_out(model: Model) -> None:
    """Judge the typical spectra, so that parts which do not fit each other fail now and not in the field."""
    for head in model.heads:
        typical = [
            Spectra(axis=mode.axis, values=mode.typical[None], samples=[""], mode=mode.name, unit=mode.unit)
            for mode in head.inputs
        ]
        head.predict(*numbered(typical), np.array([""]))[0]
