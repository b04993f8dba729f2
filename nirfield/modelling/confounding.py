"""Whether a target follows the measuring day or the instrument, so that a model could learn those instead."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from nirfield.modelling import columns
from nirfield_drivers.table import SpectraTable
from nirfield_models.words import some_of

#: Not batches or lots, which are of one product by nature.
_FACTORS = {"day": "measuring day", "instrument": "instrument"}
#: The share of a target's variation that a factor must explain.
_COINCIDES = 0.8
_FEWEST_IN_A_CLASS = 3


def confounding(tables: Sequence[SpectraTable], target: str, known: Mapping[str, str | float]) -> list[str]:
    """A warning for each factor. `known` has each sample's class or value."""
    warnings = []
    for factor, words in _FACTORS.items():
        by_level = defaultdict(list)
        for sample, level in columns.levels(tables, factor).items():
            if sample in known:
                by_level[level].append(known[sample])
        groups = list(by_level.values())
        # With a day for nearly every sample, the days tell the answers whatever the design.
        if not 2 <= len(groups) <= sum(map(len, groups)) / 2:
            continue
        classes = isinstance(groups[0][0], str)
        if (_classes_told if classes else _variance_told)(groups) > _COINCIDES:
            mix = "several classes" if classes else "both low and high values"
            warnings.append(
                f"'{target}' coincides with {words}, so a model may learn the {factor}s instead, and "
                f"validation cannot show it. Measure {mix} on each {factor}."
            )
        elif classes and (apart := _measured_apart(groups)):
            warnings.append(
                f"In '{target}', {some_of(apart)} never shared the {words} with another class, so a model "
                f"may recognise the {factor} instead. Measure several classes on each {factor}."
            )
    return warnings


def _classes_told(groups: list[list[str | float]]) -> float:
    """Goodman and Kruskal's lambda: the share of a blind guess's mistakes that knowing the group avoids."""
    everything = Counter(label for group in groups for label in group)
    commonest = max(everything.values())
    told = sum(max(Counter(group).values()) for group in groups)
    return (told - commonest) / max(everything.total() - commonest, 1)


def _variance_told(groups: list[list[str | float]]) -> float:
    """The adjusted R² of the group means."""
    values = [np.array(group, float) for group in groups]
    within = sum(own.var() * len(own) for own in values) / sum(len(own) - 1 for own in values)
    total = np.concatenate(values).var(ddof=1)
    return float(1 - within / total) if total else 0.0


def _measured_apart(groups: list[list[str | float]]) -> list[str]:
    sizes = Counter(label for group in groups for label in group)
    mixed = {label for group in groups if len(set(group)) > 1 for label in group}
    apart = (label for label, size in sizes.items() if size >= _FEWEST_IN_A_CLASS and label not in mixed)
    return sorted(map(str, apart)) if len(sizes) > 1 else []
