"""Both OPUS and ASD's older programs end a file's name in a counter."""

from nirfield_drivers.formats.source import Source
from nirfield_drivers.formats.vendors import asd
from nirfield_drivers.table import SpectraTable


def read(source: Source) -> list[SpectraTable]:
    with source.path.open("rb") as file:
        if file.read(3) in asd.REVISIONS:
            return asd.read(source)
    from nirfield_drivers.formats.vendors import opus

    return opus.read(source)
