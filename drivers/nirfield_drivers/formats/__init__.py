"""Files of spectra in, and spectra and results out. A reader is imported when a file needs it."""

from nirfield_drivers.formats.duplicates import identical_spectra
from nirfield_drivers.formats.folder import files_in
from nirfield_drivers.formats.options import ReadOptions
from nirfield_drivers.formats.readers import is_readable
from nirfield_drivers.formats.reading import read
from nirfield_drivers.formats.source import NoSpectra
from nirfield_drivers.formats.tabular.sheet import read_sheet
from nirfield_drivers.formats.writing import ROW_SUFFIXES, SPECTRA_SUFFIXES, write_rows, write_spectra

__all__ = [
    "ROW_SUFFIXES",
    "SPECTRA_SUFFIXES",
    "NoSpectra",
    "ReadOptions",
    "files_in",
    "identical_spectra",
    "is_readable",
    "read",
    "read_sheet",
    "write_rows",
    "write_spectra",
]
