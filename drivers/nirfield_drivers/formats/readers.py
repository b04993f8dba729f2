"""Which module reads which file."""

import re
from importlib import import_module
from pathlib import Path

from nirfield_drivers.formats.source import EXPORT_INSTEAD, Source, UnreadFormat, naming
from nirfield_drivers.table import SpectraTable

#: The module that reads each kind of file name. It offers `read(source) -> list[SpectraTable]`.
READERS = {
    r"\.(csv|tsv|txt|tab|prn|dpt|asc|xy|xlsx|xlsm|xlsb|xls|ods|json)": "tabular.layout",
    r"\.dat": "vendors.nirscan_dat",
    r"\.(nir|cal)": "vendors.foss_isi",
    r"\.da": "vendors.foss_nsas",
    r"\.(jdx|dx|jcm|jcamp)": "vendors.jcamp",
    r"\.spc": "vendors.spc",
    r"\.\d+": "vendors.numbered",
    r"\.asd": "vendors.asd",
    r"\.spa": "vendors.omnic",
    r"\.sed": "vendors.spectral_evolution",
    r"\.sig": "vendors.svc",
    r"\.sp": "vendors.perkinelmer",
    r"\.asp": "vendors.agilent",
    r"\.mat": "vendors.matlab",
}


def is_readable(path: Path) -> bool:
    """Whether the name is that of a file which `read` takes, and of no hidden or lock file."""
    return _reader(path) is not None and not path.name.startswith((".", "~$"))


def read_unnamed(source: Source) -> list[SpectraTable]:
    """One file's tables, which lack `sample` where the file holds no ids."""
    with naming(source.path):
        source.check_size()
        reader = _reader(source.path)
        if reader is None:
            raise UnreadFormat(
                f"Files named like it are in a format that is not read. {EXPORT_INSTEAD} Read are tables "
                "(.csv, .tsv, .txt, .xlsx), .asd, .asp, .cal, .da, .dat, .jdx, .mat, .nir, .sed, .sig, .sp, "
                ".spa, .spc and OPUS (.0)."
            )
        tables: list[SpectraTable] = import_module(f"{__package__}.{reader}").read(source)
        return tables


def _reader(path: Path) -> str | None:
    suffix = path.suffix.lower()
    return next((module for pattern, module in READERS.items() if re.fullmatch(pattern, suffix)), None)
