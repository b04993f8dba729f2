"""Cutting each mode to the ranges that a recipe allows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nirfield.errors import NirfieldError
from nirfield.modelling.recipe import Range
from nirfield_models.fitting.dataset import ModeScans
from nirfield_models.frozen.quality import breaks_of
from nirfield_models.frozen.spectra import describe_range
from nirfield_models.words import some_of


def within(modes: Sequence[ModeScans], ranges: Sequence[Range]) -> tuple[ModeScans, ...]:
    """A mode takes the ranges that name it or, if none does, those that name no mode."""
    names = [mode.spectra.mode for mode in modes]
    if strange := {each.mode for each in ranges} - {"", *names}:
        raise NirfieldError(
            f"A range is for {some_of(sorted(strange))}, which is no target and no mode. "
            f"The modes are: {some_of(filter(None, names)) or 'one, without a name'}."
        )
    by_mode = [[r for r in ranges if r.mode == name] or [r for r in ranges if not r.mode] for name in names]
    if unused := [each for each in ranges if not any(each in own for own in by_mode)]:
        raise NirfieldError(f"The range {unused[0]} applies to no mode, since each has its own.")
    return tuple(_cut(mode, own) if own else mode for mode, own in zip(modes, by_mode, strict=True))


def _cut(mode: ModeScans, ranges: Sequence[Range]) -> ModeScans:
    spectra = mode.spectra
    kept = np.zeros(len(spectra.axis), bool)
    for each in ranges:
        low, high = (-np.inf if each.low is None else each.low), (np.inf if each.high is None else each.high)
        inside = (low <= spectra.axis) & (spectra.axis <= high)
        if not inside.any():
            raise NirfieldError(
                f"The range {each} holds no point of {spectra.mode or 'the spectra'}, "
                f"{describe_range(spectra.axis, spectra.unit)}."
                + " Give each mode its own, as in MODE=LOW:HIGH."
                * bool(spectra.mode and not each.mode)
            )
        kept |= inside
    if kept.sum() < 2:
        raise NirfieldError(f"The range {ranges[0]} holds one point, and a model needs two or more.")
    cut = replace(spectra, axis=spectra.axis[kept], values=spectra.values[:, kept])
    return replace(mode, spectra=cut, breaks=breaks_of(kept))
