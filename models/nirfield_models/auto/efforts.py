"""How large a search is. It depends on the effort and on the data, never on a clock."""

from dataclasses import dataclass, replace

from nirfield_models.errors import ModelError
from nirfield_models.preprocessing.treatments import NO_FILTER, Filter

_SLOPE: Filter = (1, 17)
_CURVATURE: Filter = (2, 17)
_USUAL = (NO_FILTER, _SLOPE, (1, 7), _CURVATURE)


@dataclass(frozen=True)
class Effort:
    """Savitzky-Golay filters, each tried without and with SNV, by the methods that they precede."""

    #: Every method's. The first is none.
    filters: tuple[Filter, ...]
    multi_kernel: tuple[Filter, ...] = ()
    local: tuple[Filter, ...] = ()
    #: Whether wavelengths are selected more finely where that promises to help.
    selects: bool = False
    #: Whether they are on any data, and all the papers' searches run in full.
    exhaustive: bool = False


EFFORTS = {
    "quick": Effort((NO_FILTER, _SLOPE)),
    "normal": Effort(_USUAL, (_SLOPE,), (_SLOPE,), selects=True),
    "thorough": Effort((*_USUAL, (0, 11), (1, 31), (2, 9), (2, 31)), _USUAL, _USUAL, exhaustive=True),
}


def effort_named(name: str, preprocess: bool) -> Effort:
    if name not in EFFORTS:
        raise ModelError(f"There is no effort {name!r}. Choose from {', '.join(EFFORTS)}.")
    effort = EFFORTS[name]
    return effort if preprocess else replace(effort, filters=(), multi_kernel=(), local=(NO_FILTER,))
