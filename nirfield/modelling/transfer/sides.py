"""Which scans are the new instrument's and which the first one's, where a project holds both."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from nirfield.data import column, select
from nirfield.errors import NirfieldError
from nirfield_drivers.table import SpectraTable
from nirfield_models.frozen.head import Head
from nirfield_models.words import some_of


def by_instrument(
    head: Head, tables: Sequence[SpectraTable], originals: Sequence[SpectraTable]
) -> tuple[list[SpectraTable], list[SpectraTable]]:
    """`tables` without the first instrument's scans, and `originals` without any other's, mode by mode."""
    parents = {name for mode in head.inputs for name in mode.instruments}
    others: dict[str, set[str]] = defaultdict(set)
    for mode, name in (origin for table in tables for origin in _origins(table)):
        others[mode] |= {name} - parents
    for names in others.values():
        if len(names) > 1:
            listed = some_of(name or "one unnamed" for name in sorted(names))
            raise NirfieldError(
                f"The data is from several new instruments ({listed}). Transfer to one at a time."
            )
    return (
        _rows(tables, lambda mode, name: name in others[mode] or not others[mode]),
        _rows(originals, lambda _, name: name in parents or not (parents and name)),
    )


def _origins(table: SpectraTable) -> Iterator[tuple[str, str]]:
    return zip(column(table, "mode"), column(table, "instrument"), strict=True)


def _rows(tables: Sequence[SpectraTable], wanted: Callable[[str, str], bool]) -> list[SpectraTable]:
    kept = (select(table, [wanted(*origin) for origin in _origins(table)]) for table in tables)
    return [table for table in kept if len(table)]
