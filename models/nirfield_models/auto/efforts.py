"""How large a search is. It depends on the effort and on the data, never on a clock."""

from dataclasses import dataclass, replace

from nirfield_models.errors import ModelError
from nirfield_models.preprocessing.treatments import NO_FILTER, Filter

_SLOPE: Filter = (1, 17)
_CURVATURE: Filter = (2, 17)
_USUAL = (NO_FILTER, _SLOPE, (1, 7), _CURVATURE)
_PUBLISHED = ("pls", "mw-pls", "opwc-pls", "mc-uve-pls", "mc-uve-spa", "mc-uve-spa-mw")


@dataclass(frozen=True)
class Effort:
    """Savitzky-Golay filters, each tried without and with SNV, by the methods that they precede."""

    #: Every method's. The first is none.
    filters: tuple[Filter, ...]
    narrow_bands: tuple[Filter, ...] = ()
    multi_kernel: tuple[Filter, ...] = ()
    local: tuple[Filter, ...] = ()
    #: The papers' calibrations that are tried where the lab values are nearly exact.
    selections: tuple[str, ...] = ()
    #: Whether those are tried on any data, and the papers' classifiers too.
    exhaustive: bool = False


EFFORTS = {
    "quick": Effort((NO_FILTER, _SLOPE)),
    "normal": Effort(_USUAL, (NO_FILTER,), (_SLOPE, _CURVATURE), (_SLOPE,), ("opwc-pls",)),
    "thorough": Effort(
        (*_USUAL, (0, 11), (1, 31), (2, 9), (2, 31)), _USUAL, _USUAL, _USUAL, _PUBLISHED, exhaustive=True
    ),
}


def effort_named(name: str, preprocess: bool) -> Effort:
    if name not in EFFORTS:
        raise ModelError(f"There is no effort {name!r}. Choose from {', '.join(EFFORTS)}.")
    effort = EFFORTS[name]
    return effort if preprocess else replace(effort, filters=(), multi_kernel=(), local=(NO_FILTER,))
