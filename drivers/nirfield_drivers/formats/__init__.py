"""Files of spectra in, and spectra and results out. A reader is imported when a file needs it."""

from nirfield_drivers.formats.duplicates import identical_spectra
from nirfield_drivers.formats.folder import files_in
from nirfield_drivers.formats.options import ReadOptions, parse_axis, parse_renames
from nirfield_drivers.formats.readers import is_readable
from nirfield_drivers.formats.reading import Reader, read, read_sheet
from nirfield_drivers.formats.sample_sheet import spelling_hint
from nirfield_drivers.formats.source import NoSpectra
from nirfield_drivers.formats.writing import ROW_SUFFIXES, SPECTRA_SUFFIXES, write_rows, write_spectra

__all__ = [
    "ROW_SUFFIXES",
    "SPECTRA_SUFFIXES",
    "NoSpectra",
    "ReadOptions",
    "Reader",
    "files_in",
    "identical_spectra",
    "is_readable",
    "parse_axis",
    "parse_renames",
    "read",
    "read_sheet",
    "spelling_hint",
    "write_rows",
    "write_spectra",
]
