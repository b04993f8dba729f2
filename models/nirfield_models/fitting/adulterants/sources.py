"""From samples of an adulterant, pure or spiked, to the spectrum that it seems to have."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.errors import ModelError
from nirfield_models.frozen.adulterants import Adulterant
from nirfield_models.frozen.head import sort_by_mode
from nirfield_models.frozen.inputs import ModeInput, scan_flaws
from nirfield_models.frozen.judges.classes import Classifier

#: The samples are held out in so many parts, to see how a test responds to new ones.
PARTS = 3
_SHOWN_A_PART = 16


@dataclass(frozen=True, eq=False)
class Source:
    """An adulterant's samples, with all modes side by side."""

    spectra: Floats
    levels: Floats
    #: The class that each was made from, which means nothing for a pure sample.
    spiked_classes: Indices
    parts: Indices
    #: Its spectrum from all the samples, and then without each part.
    pure: Floats

    @classmethod
    def of(cls, spectra: Floats, levels: Floats, classes: Indices, means: Floats, parts: Indices) -> Self:
        """The line of spectrum on level, followed to 100 %. The genuine `means` are one more blank."""
        pure: list[Floats] = []
        for kept in (parts >= 0, *(parts != part for part in range(PARTS))):
            if not levels[kept].any():
                pure.append(pure[0])
                continue
            own, bases = levels[kept], means[classes[kept]]
            centred = own - own.sum() / (len(own) + 1) * (own.min() < 1)
            pure.append(centred @ (spectra[kept] - bases) / (centred @ own) + own @ bases / own.sum())
        return cls(spectra, levels, classes, parts, np.array(pure))

    @classmethod
    def of_class(cls, spectra: Floats, groups: Indices) -> Self:
        parts, whole = np.unique(groups, return_inverse=True)[1] % PARTS, np.ones(len(spectra))
        kept = parts != np.arange(-1, PARTS)[:, None]
        kept |= ~kept.any(axis=1, keepdims=True)
        return cls(spectra, whole, 0 * parts, parts, kept @ spectra / kept.sum(axis=1, keepdims=True))

    @property
    def shown(self) -> Indices:
        """Equally many samples for each part, so that all tests can be tried at once."""
        rows = [np.flatnonzero(self.parts == part % (self.parts.max() + 1)) for part in range(PARTS)]
        return np.array([own[np.arange(_SHOWN_A_PART) * len(own) // _SHOWN_A_PART] for own in rows])

    def added(self, means: Floats) -> Floats:
        """What the adulterant contributes to each sample."""
        return self.spectra - (1 - self.levels[:, None]) * means[self.spiked_classes]


def named_source(
    adulterant: Adulterant, judge: Classifier, inputs: Sequence[ModeInput], means: Floats
) -> Source:
    """Spiked samples show the change better than linear mixing does, so they displace the pure ones."""
    try:
        by_mode = sort_by_mode(inputs, [(own.spectra, np.zeros(0, np.intp)) for own in adulterant.scans])
        spectra = [m.accept(own[0][0]).resampled(m.axis) for m, own in zip(inputs, by_mode, strict=True)]
    except ModelError as error:
        raise ModelError(f"The scans of the adulterant '{adulterant.name}' do not fit. {error}") from error
    levels = adulterant.levels
    used: Mask = np.all(
        [scan_flaws(X, m.quantity) == 0 for X, m in zip(spectra, inputs, strict=True)], axis=0
    )
    if not levels[used].any():
        raise ModelError(
            f"Every scan of the adulterant '{adulterant.name}' is dark, flat or incomplete in the model's "
            "range. Measure it again, or give genuine samples spiked with it."
        )
    used &= (levels < 1) if (used & (levels > 0) & (levels < 1)).any() else levels > 0
    spectra = [X[used] for X in spectra]
    distances = np.max([g.distances_to_each(X) for g, X in zip(judge.gates, spectra, strict=True)], axis=0)
    stated = np.strings.lower(adulterant.labels)[used, None] == np.strings.lower(judge.classes)
    classes = np.where(stated.any(axis=1), stated.argmax(axis=1), distances.argmin(axis=1))
    parts = np.argsort(np.argsort(levels[used], kind="stable")) % PARTS
    return Source.of(np.hstack(spectra), levels[used], classes, means, parts)
