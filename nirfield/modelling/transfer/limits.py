"""The parent's gates, widened as far as the new instrument's corrected spectra need."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from nirfield.modelling.transfer.standards import Standards
from nirfield_models.arrays import Floats, Indices
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.folds import Fold
from nirfield_models.fitting.gates import class_limits, outlying
from nirfield_models.frozen.gate import Boundary, Gate
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.judges.classes import Classifier
from nirfield_models.frozen.judges.quantity import Quantifier


def widen_gates(
    parent: Head, standards: Standards, trials: Sequence[Fold], folds: Indices, rejection: float
) -> tuple[Callable[[Fit], Fit], float]:
    """What puts the new gates into a fit, and the most that a limit grew. `folds` is by measurement."""
    classes = np.searchsorted(parent.classes, standards.truth) if parent.classes else None
    growth = []

    def widened(boundary: Boundary, held_out: Floats, tail: float) -> Boundary:
        distances, alike = boundary.distances(held_out, classes), np.zeros(len(folds), np.intp)
        inliers = ~outlying(distances[None], alike, standards.origin)
        limit = class_limits(distances[inliers], alike[inliers], standards.origin[inliers], 1, tail)[0]
        growth.append(max(1.0, float(limit)))
        return replace(boundary, radii=boundary.radii * growth[-1])

    def widened_gate(gate: Gate, held_out: Floats) -> Gate:
        tail = rejection / len(parent.inputs)
        return Gate(tuple(widened(boundary, held_out, tail) for boundary in gate.boundaries))

    corrected = [
        np.vstack(
            [trials[fold].fit.inputs[mode].adapter(row[None]) for fold, row in zip(folds, new, strict=True)]
        )
        for mode, new in enumerate(standards.new)
    ]
    if isinstance(parent.judge, Classifier):
        gates = tuple(map(widened_gate, parent.judge.gates, corrected))
        judge = replace(parent.judge, gates=gates)
        return lambda fitted: replace(fitted, judge=judge), max(growth)

    assert isinstance(parent.judge, Quantifier)
    limits = [
        (widened_gate(member.gate, X), widened(member.leverage, X, rejection / 5))
        for member, X in zip(parent.judge.members, corrected, strict=True)
    ]

    def widen(fitted: Fit) -> Fit:
        assert isinstance(fitted.judge, Quantifier)
        pairs = zip(fitted.judge.members, limits, strict=True)
        members = tuple(replace(member, gate=gate, leverage=leverage) for member, (gate, leverage) in pairs)
        return replace(fitted, judge=replace(fitted.judge, members=members))

    return widen, max(growth)
