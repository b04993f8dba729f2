"""Transferring a head that names classes: only its spectra can be corrected."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.fitting.adulterants.limits import widened
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.folds import Fold
from nirfield_models.fitting.transfer.standardisation import spectral_offset
from nirfield_models.fitting.transfer.standards import expected
from nirfield_models.fitting.transfer.transfer import Correction, Transfer
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.gate import Gate
from nirfield_models.frozen.judges.classes import Band, Classifier

#: A gate that must grow further than this would let counterfeits through.
_MOST_WIDENING = 2.0
_MOST_ACCURACY_LOST = 0.15
#: A wrong name counts as lying this many limits further outside the gate.
_WRONG_NAME = 10


class ClassTransfer(Transfer):
    @property
    def _judge(self) -> Classifier:
        assert isinstance(self.parent.judge, Classifier)
        return self.parent.judge

    @property
    def _classes(self) -> Indices:
        return np.searchsorted(self.parent.classes, self.standards.truth)

    @property
    def _bands(self) -> list[Band]:
        """Where the calibration lies, before any earlier transfer moved the bands."""
        pairs = zip(self._judge.bands, self.parent.inputs, strict=True)
        return [_moved(band, mode.adapter(band.mean) - band.mean) for band, mode in pairs]

    def _corrections(self) -> list[Correction]:
        class_means = expected(self.parent, self.standards.truth)
        return self._of_pairs(spectral_offset) or [
            self._of_spectra("spectral offset", spectral_offset, class_means)
        ]

    def _losses(self, held_out: Validation) -> Floats:
        distances = np.max([held_out.of_mode(mode.name, "distance") for mode in self.parent.inputs], axis=0)
        losses: Floats = distances + _WRONG_NAME * held_out.losses
        return losses

    def _with_limits(
        self, final: Fit, folds: Sequence[Fold], corrected: Sequence[Floats]
    ) -> tuple[Fit, list[Fold]]:
        gates = tuple(
            Gate(tuple(self._widened(boundary, X, self._classes) for boundary in gate.boundaries))
            for gate, X in zip(self._judge.gates, corrected, strict=True)
        )
        # Plots show a band beside the new instrument's uncorrected spectra.
        bands = tuple(
            _moved(band, (new - mode.adapter(new)).mean(axis=0))
            for band, mode, new in zip(self._bands, final.inputs, self.standards.new, strict=True)
        )
        tests = self._judge.tests and widened(
            self._judge.tests, corrected, self._classes, len(self.standards.data)
        )
        judge = replace(self._judge, gates=gates, bands=bands, tests=tests)
        return replace(final, judge=judge), [replace(f, fit=replace(f.fit, judge=judge)) for f in folds]

    def _works(self, after: Validation, widening: float) -> bool:
        lost = self.parent.promised["accuracy"] - after.figures["accuracy"]
        return lost <= _MOST_ACCURACY_LOST and widening <= _MOST_WIDENING


def _moved(band: Band, shift: Floats) -> Band:
    return Band(band.mean + shift, band.low + shift, band.high + shift, band.scatter)
