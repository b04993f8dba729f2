"""MATLAB files: Eigenvector DataSets, or plain matrices beside a vector of wavelengths."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Source, listing
from nirfield_drivers.formats.tables import Columns, filled, make_table
from nirfield_drivers.formats.tabular import cells
from nirfield_drivers.formats.tabular.axis import FEW_POINTS, is_axis, is_regular, position, to_axis
from nirfield_drivers.formats.tabular.ids import asked_columns, id_columns, with_sample
from nirfield_drivers.formats.vendors.matlab_variables import Variable, load_variables
from nirfield_drivers.formats.vocabulary import names_axis, names_sample, quantity_in, unit_in
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import SpectraTable

#: A matrix with more columns than this holds no lab values.
_MOST_PROPERTIES = 32


def read(source: Source) -> list[SpectraTable]:
    variables = load_variables(source.path)
    source.used.update(("sheet", "layout"))
    spectra = {name: found for name in variables if (found := _on_its_axis(name, variables, source))}
    is_numbered = not spectra and bool(source.options.axis)
    if is_numbered:
        spectra = _numbered(variables, source)
    if not spectra:
        raise FormatError(
            f"None of its variables ({listing(list(variables))}) is a matrix with an axis. Save the "
            "wavelengths as a vector called wavelength, or pass `axis=FIRST:LAST` or `axis=points`."
        )
    name = source.options.sheet or next(iter(spectra))
    if name not in spectra:
        raise FormatError(
            f"It has no spectra called {name}. Pass `variable` with one of: {listing(list(spectra))}."
        )
    chosen = spectra[name]
    alike = [other for other, found in spectra.items() if len(found.data) == len(chosen.data)]
    beside = {
        other: found
        for other, found in variables.items()
        if other not in spectra and _set_of(other, alike) in (name, None)
    }
    columns = _columns(chosen, beside, source)
    others, along = listing([other for other in spectra if other != name]), listing(list(columns))
    note = f"The variable {name} was read, with {along or 'no other'}. Pass `variable` for {others}."
    notes = [note] if others and (len(alike) > 1 or not source.options.sheet) else []
    unit = "points" if is_numbered else unit_in(chosen.axis_name)
    quantity = quantity_in(name) if len(name) > 1 else None
    return [make_table(source, chosen.axis, chosen.data, columns, unit, quantity, notes)]


def _set_of(name: str, spectra: Sequence[str]) -> str | None:
    """The spectra that a variable is named after: of `Xcal` and `Xval`, `yval` goes with `Xval`."""

    def shared(other: str) -> int:
        one, other = name.casefold(), other.casefold()
        start, end = _shared_start(one, other), _shared_start(one[::-1], other[::-1])
        return max(start, end) if max(start, end) >= 3 or (end and one[-1].isdigit()) else 0

    best = [other for other in spectra if shared(other) == max(map(shared, spectra))]
    return best[0] if len(best) == 1 else None


def _shared_start(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _numbered(variables: Mapping[str, Variable], source: Source) -> dict[str, Variable]:
    """The numeric matrices, widest first, with the numbers of their points for an axis."""
    found = {}
    for name, variable in variables.items():
        if source.options.layout == "columns":
            variable = Variable(variable.data.T, row_names=variable.column_names)
        points = variable.data.shape[1]
        if variable.data.dtype.kind != "U" and (points >= FEW_POINTS or name == source.options.sheet):
            found[name] = variable._replace(axis=np.arange(1.0, points + 1))
    return dict(sorted(found.items(), key=lambda item: (len(item[1].data) == 1, -len(item[1].axis))))


def _vector(variable: Variable) -> Floats:
    """Its numbers, also where they are written as text. Empty for any other variable."""
    if 1 not in variable.data.shape:
        return np.empty(0)
    if variable.data.dtype.kind != "U":
        return variable.data.ravel().astype(float)
    positions = [found for text in variable.data.flat if (found := position(str(text)))]
    return to_axis(positions, None) if len(positions) == variable.data.size else np.empty(0)


def _on_its_axis(name: str, variables: Mapping[str, Variable], source: Source) -> Variable | None:
    variable = variables[name]
    is_the_axis = names_axis(name) and is_axis(_vector(variable), source.options.states_unit or name != "X")
    if variable.data.dtype.kind == "U" or is_the_axis:
        return None
    if variable.axis.size:
        stated = bool(source.options.states_unit or unit_in(variable.axis_name))
        return variable if is_axis(variable.axis.astype(float), stated) else None
    options, (rows, columns) = source.options, variable.data.shape
    lengths = [columns] * (options.layout != "columns") + [rows] * (options.layout != "rows")
    axes = {
        other: axis
        for other, found in variables.items()
        if other != name and found.data.size in lengths
        if is_axis(axis := _vector(found), bool(options.states_unit or unit_in(other)))
    }
    named = [other for other in axes if names_axis(other) or "axis" in other.casefold()]
    # Any rising vector, such as lab numbers, could pass for the axis of a table of lab values.
    fitting = named or [
        other
        for other, axis in axes.items()
        if len(axis) == columns and (columns > _MOST_PROPERTIES or (rows > 1 and is_regular(axis)))
    ]
    if not fitting:
        return None
    if rows == columns and not options.layout:
        raise FormatError(
            f"{name} is square. Pass `layout=rows` or `layout=columns` to say how its spectra lie."
        )
    axis = axes[fitting[0]]
    if options.layout == "columns" or len(axis) != columns:
        return Variable(variable.data.T, axis, fitting[0], row_names=variable.column_names)
    return variable._replace(axis=axis, axis_name=fitting[0])


def _columns(spectra: Variable, others: Mapping[str, Variable], source: Source) -> Columns:
    """Every narrow variable with a row for each spectrum."""
    count = len(spectra.data)
    found = {"sample": list(spectra.row_names), "label": list(spectra.classes)}
    for name, variable in others.items():
        data = variable.data.T if variable.data.shape == (1, count) else variable.data
        if len(data) == count and data.shape[1] <= _MOST_PROPERTIES and name != spectra.axis_name:
            numbered = [name] if data.shape[1] == 1 else [f"{name}{i + 1}" for i in range(data.shape[1])]
            for heading, column in zip(variable.column_names or numbered, data.T, strict=False):
                found[heading] = [_cell(value) for value in column]
    found = filled({name: column for name, column in found.items() if len(column) == count})
    columns = cells.named_columns(list(found), list(zip(*found.values(), strict=True)))
    if asked_columns(list(columns), source.options.sample_column) or any(map(names_sample, columns)):
        return with_sample(columns, id_columns(source, columns), range(1, count + 1))
    return columns


def _cell(value: np.generic) -> str:
    if isinstance(value, np.floating):
        return str(value).removesuffix(".0") if np.isfinite(value) else ""
    return str(value)
