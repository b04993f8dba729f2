"""Correcting a calibration's values by a bias, or by a bias and a slope."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.frozen.fusion import Member
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.steps import Corrected, Snv, Step


def with_line(judge: Quantifier, spectra: Sequence[Floats], truth: Floats, with_slope: bool) -> Quantifier:
    """Each mode's values, on the least-squares line to `truth`."""
    members = []
    for member, X in zip(judge.members, spectra, strict=True):
        estimates, slope = member.step(X), 1.0
        if with_slope and np.ptp(estimates):
            slope = float(np.polyfit(estimates - estimates.mean(), truth, 1)[0])
        members.append(replace(member, step=_through(member.step, X, slope, truth.mean())))
    return with_centred_witnesses(replace(judge, members=tuple(members)), spectra)


def with_centred_witnesses(judge: Quantifier, spectra: Sequence[Floats]) -> Quantifier:
    """Each linear model has a bias of its own, which would pass for uncertainty about every sample."""

    def centred(member: Member, X: Floats) -> Member:
        if (witness := member.witness) is None:
            return member
        binned, mean = witness.binning(X), member.step(X).mean()
        plain = _through(witness.plain, binned, 1.0, mean)
        normalised = _through(witness.normalised, Snv()(binned), 1.0, mean)
        return replace(member, witness=replace(witness, plain=plain, normalised=normalised))

    return replace(judge, members=tuple(map(centred, judge.members, spectra)))


def _through(step: Step, X: Floats, slope: float, mean: float) -> Step:
    """`step` times `slope`, shifted to give that `mean` on `X`."""
    return Corrected(step, slope, np.asarray(mean - slope * step(X).mean(axis=0)))
