"""Reading tables against pandas, and folders of vendor files against the clock."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import hdf5storage
import numpy as np
import pandas as pd

from benchmarks.common import DATA, print_table, seconds
from nirfield_drivers.formats import read

POINTS = 1000
FILES = 1000
VENDOR_FILES = (
    "nirscan/ti-column-textile.dat",
    "nirscan/ti-hadamard-milk.dat",
    "nirscan/isc-gui3.9-leaf.dat",
    "nirscan/isc-gui3.9-leaf.csv",
    "formats/asd/soil.asd",
    "formats/asd/3L9257.000",
    "formats/omnic/demo0.spa",
    "formats/field_text/1566060_09506.sed",
    "formats/field_text/ACPL_D2_P1_T_1_000.sig",
)


def wide_table(rows: int) -> pd.DataFrame:
    values = np.random.default_rng(0).random((rows, POINTS)).round(7)
    frame = pd.DataFrame(values, columns=[str(1100 + 2 * point) for point in range(POINTS)])
    frame.insert(0, "sample", [f"Süd {row}" for row in range(rows)])
    return frame


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def against_pandas(name: str, path: Path, rows: int, **dialect: str) -> list[str]:
    ours = seconds(lambda: read(path), 3)
    theirs = seconds(lambda: pd.read_csv(path, index_col=0, **dialect), 3)
    memory = peak_bytes(lambda: read(path)) / (8 * rows * POINTS)
    return [name, f"{ours:.2f}", f"{ours / theirs:.2f}", f"{1e6 * ours / rows:.0f}", f"{memory:.1f}"]


def tables(folder: Path) -> Iterator[list[str]]:
    path, frame = folder / "table.csv", wide_table(10_000)
    header, *lines = frame.to_csv(index=False).splitlines(keepends=True)
    for rows in (1000, 10_000):
        path.write_text("".join([header, *lines[:rows]]), "utf-8")
        yield against_pandas(f"{rows:,} rows", path, rows)
    path.write_text("".join([header, *lines]).replace("ü", "u"), "ascii")
    yield against_pandas("10,000 rows, all ASCII", path, 10_000)
    path.write_text("".join([header, *lines]).replace(",", ";").replace(".", ","), "cp1252")
    yield against_pandas("10,000 rows, German Excel", path, 10_000, sep=";", decimal=",", encoding="cp1252")
    path.write_text("".join([header, *('"{}",{}'.format(*line.split(",", 1)) for line in lines)]), "utf-8")
    yield against_pandas("10,000 rows, quoted ids", path, 10_000)
    path.write_text("".join([header, *(line.rpartition(",")[0] + ",\n" for line in lines)]), "utf-8")
    yield against_pandas("10,000 rows, a gap in each", path, 10_000)
    frame.set_index("sample").T.to_csv(path, index_label="nm")
    yield against_pandas("10,000 columns", path, 10_000)


def folders(parent: Path) -> Iterator[list[str]]:
    spectrum = {"X": np.random.default_rng(0).random((1, POINTS)), "nm": 1100 + 2.0 * np.arange(POINTS)}
    hdf5storage.savemat(str(matlab := parent / "version-7.3.mat"), spectrum, store_python_metadata=False)
    for source in [*(DATA / name for name in VENDOR_FILES), matlab]:
        (folder := parent / f"copies of {source.name}").mkdir()
        for number in range(FILES):
            (folder / f"lot{number // 3}_{number % 3 + 1}{source.suffix}").write_bytes(source.read_bytes())
        start = time.perf_counter()
        (table,) = read(folder)
        reading = time.perf_counter() - start
        command = [sys.executable, "-m", "nirfield", "import", folder, "--project", f"{folder}.db"]
        importing = seconds(partial(subprocess.run, command, check=True, capture_output=True), 1)
        yield [source.name, str(len(table)), f"{reading:.2f}", f"{importing:.2f}"]


def first_read_ms(path: Path) -> float:
    script = (
        "import sys, time, numpy; start = time.perf_counter()\n"
        "from nirfield_drivers.formats import read; read(sys.argv[1]); print(time.perf_counter() - start)"
    )
    return 1000 * min(float(subprocess.check_output([sys.executable, "-c", script, path])) for _ in range(7))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Table", "Seconds", "Times pandas", "Microseconds a spectrum", "Peak memory, in arrays"]
        print_table(f"Reading spectra of {POINTS:,} points", header, tables(Path(scratch)))
        print_table(
            "Reading a folder",
            ["Copies of", "Spectra", "Seconds to read", "Seconds for nirfield import"],
            folders(Path(scratch)),
        )
        wide_table(3).to_csv(
            small := Path(scratch) / "small.csv", index=False, encoding="ascii", errors="ignore"
        )
        print_table(
            "Importing the readers and reading 3 spectra", ["Milliseconds"], [[f"{first_read_ms(small):.0f}"]]
        )
