"""What the user can say about a training. Light enough for `--help`."""

from dataclasses import dataclass

from nirfield.errors import NirfieldError
from nirfield_models.methods import Settings


@dataclass(frozen=True, kw_only=True)
class Recipe(Settings):
    """For one target."""

    target: str
    #: A column whose values are held out whole. By default the coarsest of instrument, batch, lot and day
    #: that has enough of them; `sample` declines that.
    group: str | None = None
    unit: str = ""
    limits: tuple[float | None, float | None] = (None, None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.required_kind == "class" and self.has_unit:
            raise NirfieldError(f"A unit and limits are for a quantity, but '{self.target}' holds classes.")
        if self.has_unit:
            from nirfield_models.frozen.limits import Limits

            Limits(*self.limits)

    @property
    def has_unit(self) -> bool:
        """Whether a unit or limits were given, which only a quantity has."""
        return bool(self.unit) or any(limit is not None for limit in self.limits)


def parse_limits(text: str) -> tuple[float | None, float | None]:
    """`3.2:3.8`, `3.2:` or `:3.8`."""
    try:
        low, high = (float(part) if part.strip() else None for part in (text or ":").split(":"))
    except ValueError:
        raise NirfieldError(f"'{text}' is not a pair of limits. Write 3.2:3.8, or 3.2: or :3.8.") from None
    return low, high
