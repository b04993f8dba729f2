"""Transferring a calibration: its spectra or its values can be corrected, or it can be refitted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nirfield_models.arrays import Floats, Mask
from nirfield_models.fitting.bias import with_centred_witnesses, with_line
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.folds import Fold
from nirfield_models.fitting.intervals import with_intervals
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.fitting.transfer.standardisation import significant_offset
from nirfield_models.fitting.transfer.standards import expected
from nirfield_models.fitting.transfer.transfer import Correction, Transfer
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.gate import Gate
from nirfield_models.frozen.judges.quantity import Quantifier

_FEWEST_FOR_A_SLOPE = 8
_REFITS = 3


class QuantityTransfer(Transfer):
    def _corrections(self) -> list[Correction]:
        standards, paired = self.standards, self._of_pairs(significant_offset)
        typical = expected(self.parent, standards.truth)
        spectral = paired or [self._of_spectra("spectral offset", significant_offset, typical)]
        # Pairs show the bias without the lab's error in it. Without them, only lab values can.
        lines: dict[str, bool | None] = ({"": None} if paired else {}) | {", bias": False}
        # A slope from a narrow range, or from a few samples, is mostly noise.
        wide = standards.truth.std() > 0.5 * self.parent.calibration_spread
        if wide and len(standards.data) >= _FEWEST_FOR_A_SLOPE:
            lines[", bias and slope"] = True
        corrections = [
            Correction(each.name + line, partial(self._with_values, each, with_slope))
            for each in spectral
            for line, with_slope in lines.items()
        ]
        if paired and standards.calibration:
            refitted = partial(self._refitted, standards.calibration, paired[0])
            corrections.append(Correction("spectral offset and a refit", refitted, _REFITS))
        return corrections

    def _with_values(self, spectral: Correction, with_slope: bool | None, rows: Mask) -> Fit:
        fit = spectral.applied(rows)
        judge, spectra = _quantifier(fit), self._adapted(fit, rows)
        if with_slope is None:
            return replace(fit, judge=with_centred_witnesses(judge, spectra))
        return replace(fit, judge=with_line(judge, spectra, self.standards.truth[rows], with_slope))

    def _refitted(self, calibration: Prepared, offset: Correction, rows: Mask) -> Fit:
        """On the calibration and the standards. Half of a difference that the offset leaves in a pair is
        added to each of the calibration's spectra at random, which teaches any method to ignore them.
        """
        fit, standards, old = offset.applied(rows), self.standards, len(calibration.truth)
        assert standards.original
        random = np.random.default_rng(0)
        pairs, signs = random.integers(rows.sum(), size=old), random.choice([-0.5, 0.5], (old, 1))
        ids = np.concatenate([calibration.samples, standards.data.samples[standards.origin[rows]]])
        samples = np.unique(ids, return_inverse=True)[1]
        # A standard that is in the calibration stays in the group that it has there.
        first = np.unique(ids, return_index=True)[1][samples]
        groups = np.concatenate([calibration.groups, calibration.groups.max() + 1 + standards.origin[rows]])
        modes = zip(calibration.measurements, self._adapted(fit, rows), standards.original, strict=True)
        measurements = tuple(
            replace(
                own,
                scans=np.vstack([own.means + signs * (new - original[rows])[pairs], new])[:, None],
                samples=samples,
                groups=groups[first],
            )
            for own, new, original in modes
        )
        truth = np.concatenate([calibration.truth, standards.truth[rows]])
        refit = self.refit(replace(calibration, measurements=measurements, samples=ids, truth=truth))
        members = tuple(
            replace(member, step=new.step, witness=new.witness)
            for member, new in zip(_quantifier(fit).members, _quantifier(refit).members, strict=True)
        )
        return replace(fit, judge=replace(_quantifier(fit), members=members))

    def _adapted(self, fit: Fit, rows: Mask) -> list[Floats]:
        return [mode.adapter(new[rows]) for mode, new in zip(fit.inputs, self.standards.new, strict=True)]

    def _with_limits(
        self, final: Fit, folds: Sequence[Fold], corrected: Sequence[Floats]
    ) -> tuple[Fit, list[Fold]]:
        limits = [
            (
                Gate(tuple(self._widened(b, X) for b in member.gate.boundaries)),
                self._widened(member.leverage, X),
            )
            for member, X in zip(_quantifier(final).members, corrected, strict=True)
        ]

        def widened(fit: Fit) -> Fit:
            pairs = zip(_quantifier(fit).members, limits, strict=True)
            members = tuple(
                replace(member, gate=gate, leverage=leverage) for member, (gate, leverage) in pairs
            )
            return replace(fit, judge=replace(_quantifier(fit), members=members))

        folds = [replace(fold, fit=widened(fold.fit)) for fold in folds]
        return with_intervals(widened(final), folds, [m.replicates for m in final.inputs], only_wider=True)

    def _works(self, after: Validation, widening: float) -> bool:
        return after.convincing


def _quantifier(fit: Fit) -> Quantifier:
    assert isinstance(fit.judge, Quantifier)
    return fit.judge
