"""The challenge test: how many foreign or spiked samples a model stops."""

from collections import defaultdict
from collections.abc import Sequence

from scipy import stats

from nirfield_models.arrays import Mask
from nirfield_models.frozen.records import Challenge

#: An adulterant and its level in per cent; or a foreign class, and None.
Spike = tuple[str, float | None]


def challenge(spikes: Sequence[Spike], counted: Mask, stopped: Mask, adulterated: Mask) -> list[Challenge]:
    """Of the `counted` samples, by name and level, with Wilson's confidence limits."""
    alike = defaultdict(list)
    for row in counted.nonzero()[0].tolist():
        alike[spikes[row]].append(row)
    found: list[Challenge] = []
    for (name, level), rows in sorted(alike.items(), key=lambda item: (item[0][0], item[0][1] or 0)):
        caught = int(stopped[rows].sum())
        low, high = stats.binomtest(caught, len(rows)).proportion_ci(method="wilson")
        found.append(
            {
                "name": name,
                "level": level,
                "samples": len(rows),
                "stopped": caught,
                "catch_rate": caught / len(rows),
                "low": float(low),
                "high": float(high),
                "adulterated": int(adulterated[rows].sum()),
            }
        )
    return found
