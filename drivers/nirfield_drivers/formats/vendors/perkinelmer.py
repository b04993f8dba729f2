"""PerkinElmer `.sp`: a signature, then members, each with an id, a length and a type code."""

import struct
from collections.abc import Iterator

import numpy as np

from nirfield_drivers.formats.source import Source, damaged, not_of_kind
from nirfield_drivers.formats.tables import make_table
from nirfield_drivers.formats.text import field_text
from nirfield_drivers.formats.vocabulary import quantity_in, unit_in
from nirfield_drivers.table import SpectraTable

_KIND = "PerkinElmer .sp"
_MAGIC, _HEADER_BYTES = b"PEPE", 44
_MEMBER = struct.Struct("<hI")
_TYPE_CODE_BYTES = 2
_DATA_SET = 120
_X_RANGE, _POINTS, _X_LABEL, _Y_LABEL, _VALUES = -29838, -29835, -29833, -29832, -29828


def read(source: Source) -> list[SpectraTable]:
    data = source.path.read_bytes()
    if not data.startswith(_MAGIC):
        raise not_of_kind(f"binary {_KIND}", data)
    try:
        members = _members(data)
        first, last = struct.unpack("<2d", members[_X_RANGE])
        (points,) = struct.unpack("<I", members[_POINTS])
        values = np.frombuffer(members[_VALUES], "<f8", offset=4)
    except (KeyError, ValueError, struct.error) as error:
        raise damaged(_KIND, "its axis or its values are missing") from error
    if len(values) != points:
        raise damaged(_KIND, f"it promises {points} points, and holds {len(values)}")
    x_label, y_label = (field_text(members.get(label, b"")[2:]) for label in (_X_LABEL, _Y_LABEL))
    with np.errstate(all="ignore"):
        axis = np.linspace(first, last, points)
    return [make_table(source, axis, values, {}, unit_in(x_label), quantity_in(y_label))]


def _members(data: bytes) -> dict[int, bytes]:
    members: dict[int, bytes] = {}
    for block, content, is_whole in _blocks(data[_HEADER_BYTES:]):
        if not is_whole:
            raise damaged(_KIND, "it ends inside a block")
        # Spectrum Two ends its data set with bytes that are no whole member.
        for member, value, is_whole in _blocks(content) if block == _DATA_SET else [(block, content, True)]:
            if is_whole:
                members.setdefault(member, value[_TYPE_CODE_BYTES:])
    return members


def _blocks(data: bytes) -> Iterator[tuple[int, bytes, bool]]:
    at = 0
    while at + _MEMBER.size <= len(data):
        block, length = _MEMBER.unpack_from(data, at)
        at += _MEMBER.size + length
        yield block, data[at - length : at], at <= len(data)
