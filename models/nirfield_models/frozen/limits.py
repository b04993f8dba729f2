"""A quantity's specification."""

import math

from nirfield_models.errors import ModelError
from nirfield_models.frozen.part import Part


class Limits(Part, tag="limits"):
    lower: float | None = None
    upper: float | None = None
    #: The class whose samples are held to them. Empty for every class that has none of its own.
    label: str = ""

    def __post_init__(self) -> None:
        stated = [limit for limit in (self.lower, self.upper) if limit is not None]
        if not all(map(math.isfinite, stated)) or stated != sorted(set(stated)):
            raise ModelError("The limits must be numbers, and the lower one below the upper.")

    @property
    def ends(self) -> tuple[float, float]:
        return -math.inf if self.lower is None else self.lower, math.inf if self.upper is None else self.upper

    def in_words(self, unit: str) -> str:
        """Nothing if neither is set."""
        match self.lower, self.upper:
            case (None, None):
                return ""
            case (lower, None):
                text = f"at least {lower:g}"
            case (None, upper):
                text = f"at most {upper:g}"
            case (lower, upper):
                text = f"{lower:g} to {upper:g}"
        return f"{text} {unit}".rstrip()
