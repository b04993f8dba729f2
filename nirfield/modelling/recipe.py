"""What the user can say about a training. Light enough for `--help`."""

import math
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, NamedTuple, Self

from nirfield.errors import NirfieldError
from nirfield_models.methods import ONE_CLASS, Settings


class Range(NamedTuple):
    """A part of the axis, in the data's own unit, with both ends. None leaves an end open."""

    low: float | None
    high: float | None
    #: Empty for every mode that has no range of its own.
    mode: str = ""

    @classmethod
    def of(cls, given: str | Sequence[Any]) -> Self:
        """From the fields, or from `1100:1800`, `1100:` or `MODE=1100:1800`. Either end may come first."""
        try:
            if isinstance(given, str):
                mode, _, pair = given.rpartition("=")
                low, high = (end.strip() or None for end in re.split(r":|(?<=\d) *- *(?=\d)", pair))
            else:
                low, high, mode = cls(*given)
            ends = [None if end is None else float(end) for end in (low, high)]
        except (ValueError, TypeError):
            ends = []
        numbers = sorted(end for end in ends if end is not None)
        if not numbers or not all(map(math.isfinite, numbers)):
            raise NirfieldError(f"'{given}' is not a range. Write 1100:1800, or 1100: or :1800.")
        first, last = numbers if len(numbers) == 2 else ends
        return cls(first, last, mode)

    def __str__(self) -> str:
        ends = ("" if end is None else f"{end:.15g}" for end in (self.low, self.high))
        return f"{self.mode}=" * bool(self.mode) + ":".join(ends)


class Exclusion(NamedTuple):
    sample: str
    reason: str = ""

    @classmethod
    def of(cls, given: object) -> Self:
        """From the fields, or from an id alone."""
        return cls(*map(str, given)) if isinstance(given, tuple | list) else cls(str(given))


@dataclass(frozen=True, kw_only=True)
class Recipe(Settings):
    """For one target."""

    target: str
    #: A column whose values are held out whole. By default the coarsest of instrument, batch, lot and day
    #: that has enough of them; `sample` declines that.
    group: str | None = None
    #: The one class of a one-class model. Samples with other labels only test it.
    genuine: str = ""
    unit: str = ""
    limits: tuple[float | None, float | None] = (None, None)
    #: All that the model reads, its gate included. Each is anything that `Range.of` takes.
    ranges: Sequence[Any] = ()
    #: Samples to leave out. Each is an id, or an id and a reason.
    exclude: Sequence[Any] = ()
    #: Checks ask to repack between scans. So they do unasked, if the data's column `repacked` says yes.
    repack: bool = False

    def __post_init__(self) -> None:
        if self.genuine and self.method == "auto" and self.kind != "quantity":
            object.__setattr__(self, "method", ONE_CLASS)
        if self.genuine and self.method != ONE_CLASS:
            raise NirfieldError(
                "A genuine label makes a one-class model, which takes no other method or kind."
            )
        super().__post_init__()
        if isinstance(self.limits, str) or len(self.limits) != 2:
            raise NirfieldError("The limits are a pair, as in (3.2, 3.8), (3.2, None) or (None, 3.8).")
        object.__setattr__(self, "limits", tuple(self.limits))
        object.__setattr__(self, "ranges", tuple(map(Range.of, _several(self.ranges))))
        object.__setattr__(self, "exclude", tuple(map(Exclusion.of, _several(self.exclude))))
        if self.required_kind == "class" and self.has_unit:
            raise NirfieldError(f"A unit and limits are for a quantity, but '{self.target}' holds classes.")
        if self.has_unit:
            from nirfield_models.frozen.limits import Limits

            Limits(*self.limits)

    @property
    def has_unit(self) -> bool:
        """Whether a unit or limits were given, which only a quantity has."""
        return bool(self.unit) or any(limit is not None for limit in self.limits)

    def as_json(self) -> dict[str, Any]:
        """What a model records. `Recipe(**recorded)` is this recipe again."""
        lists = {"ranges": list(map(str, self.ranges)), "exclude": list(map(list, self.exclude))}
        return asdict(self) | lists | {"limits": list(self.limits)}


def _several(given: Sequence[Any]) -> Sequence[Any]:
    return [given] if isinstance(given, str | Real) else given


def parse_limits(text: str) -> tuple[float | None, float | None]:
    """`3.2:3.8`, `3.2:` or `:3.8`."""
    try:
        low, high = (float(part) if part.strip() else None for part in (text or ":").split(":"))
    except ValueError:
        raise NirfieldError(f"'{text}' is not a pair of limits. Write 3.2:3.8, or 3.2: or :3.8.") from None
    return low, high
