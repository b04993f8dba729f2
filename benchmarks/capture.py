"""Measuring and the project: rejections, a whole study, kills, a large project, import, and verdict delay."""

import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import nirfield
from benchmarks.common import DATA, load, print_table, seconds
from benchmarks.kills import killed_capture, listed_project, lost_scans
from benchmarks.replay import REAL_SETS, rejections
from nirfield.exporting import write_checks
from nirfield.instruments import connect
from nirfield.measuring import Bench, FieldCheck, Study, run_unattended
from nirfield.project import CheckFilter, Project
from nirfield_drivers.table import SpectraTable
from nirfield_simulators.scenarios import SCENARIOS

CUVETTES = ("1mm", "4mm", "10mm")
GRATING = "sim:nirquest?scenario=water"
_OPEN = """
import sys, time
from nirfield.project import Project
start = time.perf_counter()
with Project(sys.argv[1]) as project:
    project.scans.count(), project.checks.recent(), project.samples.count()
    page = project.samples.search()
    project.scans.overlay([sample.name for sample in page], "")
    opened = time.perf_counter()
    project.samples.search("s-00007"), project.samples.count("s-00007")
    searched = time.perf_counter()
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"{1e3 * (opened - start):.0f} {1e3 * (searched - opened):.0f} {int(peak) / 1024:.0f}")
"""


def _milk_model(bench: Bench, count: int):
    samples = SCENARIOS["milk"].study(count)
    bench.project.import_data(
        sheets=[{"sample": [s.id for s in samples], "label": [s.label for s in samples]}]
    )
    run_unattended(Study(bench))
    return nirfield.train(bench.project.tables(), "label", method="finlda-knn").model


def rejected(folder: Path) -> None:
    def rows():
        for number, name in enumerate(REAL_SETS):
            bad, triplicates = rejections(name, *load(name), folder / f"{number}.db")
            yield name, triplicates, bad, f"{bad / triplicates / 3:.1%}", f"{bad / triplicates:.1%}"

    header = ["Set", "Triplicates", "Rejected", "Of scans", "Of triplicates"]
    print_table("Real scans that the checks reject (target: under 2 %)", header, rows())


def study(folder: Path) -> None:
    def rows():
        for number, address in enumerate(("sim:xds", GRATING)):
            path = listed_project(folder / f"study-{number}.db", 486)
            with Project(path) as project, connect(address, real_time=False) as connection:
                run = Study(Bench(project, connection), modes=CUVETTES, order="cuvette")
                while run.next().kind == "warm-up":
                    run.step()
                began_s, began_cpu_s = connection.clock.monotonic(), time.process_time()
                wall_s = seconds(lambda run=run: run_unattended(run))
                share = wall_s / (connection.clock.monotonic() - began_s)
                cpu_s, scans = time.process_time() - began_cpu_s, project.scans.count()
                yield (
                    address,
                    run.progress[0],
                    scans - run.progress[0],
                    f"{wall_s:.1f}",
                    f"{cpu_s:.1f}",
                    f"{share:.2%}",
                )

    header = ["Instrument", "Scans", "Rejected", "Wall s", "CPU s", "Of the instrument's own time"]
    print_table("486 x 3 x 3, simulator included (targets: 60 s, 5 %)", header, rows())


def kills(folder: Path) -> None:
    path, rng, scans, lost = listed_project(folder / "killed.db", 1500), random.Random(0), [], 0
    for _ in range(200):
        new = killed_capture(path, GRATING, rng)
        lost += len(lost_scans(path, new))
        scans += new
    row = 200, len(scans), lost + len(lost_scans(path, scans)), len(scans) - len(set(scans))
    print_table("Kills during a capture", ["Kills", "Acknowledged", "Lost", "Taken twice"], [row])


def large(folder: Path) -> None:
    def rows():
        for scans in (1_000, 100_000):
            path, axis = folder / f"large-{scans}.db", np.linspace(900, 1700, 228)
            columns = {"sample": [f"s-{row // 3:06}" for row in range(scans)], "label": ["milk"] * scans}
            table = SpectraTable(
                axis=axis, values=np.random.default_rng(0).random((scans, 228)), columns=columns
            )
            with Project(path, create=True) as project:
                import_s = seconds(lambda project=project, table=table: project.import_data([table]))
                read_s = seconds(project.tables)
            opened = subprocess.check_output([sys.executable, "-c", _OPEN, path], text=True).split()
            yield scans, *opened, f"{import_s:.2f}", f"{read_s:.2f}"

    header = ["Scans", "Open and first page ms", "Search ms", "Peak MB", "Import s", "Read all s"]
    print_table("A large project", header, rows())


def records(folder: Path) -> None:
    """The peer is SQLite reading every stored answer, and `json` parsing it."""

    def peer(path: Path) -> None:
        with closing(sqlite3.connect(path)) as sql:
            [json.loads(answer) for (answer,) in sql.execute("SELECT answer FROM results")]

    def rows():
        for checks in (200, 2_000):
            path = folder / f"field-{checks}.db"
            with (
                Project(path, create=True) as project,
                Project(folder / f"office-{checks}.db", create=True) as office,
                connect("sim:nir-m-r2", real_time=False) as connection,
            ):
                bench = Bench(project, connection)
                model = _milk_model(bench, 30)
                for number in range(checks):
                    run_unattended(FieldCheck(bench, f"dunmoor-{number}", model, model_name="milk"))
                write = partial(write_checks, project, CheckFilter())
                times = [
                    seconds(project.checks.all, 3),
                    seconds(partial(write, BytesIO(), ".csv", wide=True)),
                    seconds(partial(write, BytesIO(), ".html")),
                    seconds(partial(office.import_data, projects=[path])),
                ]
            yield (
                checks,
                *(f"{each:.2f}" for each in times),
                f"{times[0] / seconds(partial(peer, path), 3):.0f}",
            )

    header = ["Checks", "Read s", "Wide CSV s", "Report s", "Import s", "Read, of the peer"]
    print_table("Stored checks", header, rows())


def vendor_files(folder: Path) -> None:
    blob = (DATA / "nirscan" / "ti-hadamard-milk.dat").read_bytes()
    for number in range(1000):
        file = folder / "files" / f"brand{number // 200}" / f"s{number // 4}_{number % 4 + 1}.dat"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(blob)
    command = [sys.executable, "-m", "nirfield", "import", folder / "files", "--project", folder / "files.db"]
    wall_s = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    with Project(folder / "files.db") as project:
        print_table(
            "Vendor files (target: 5 s)",
            ["Imported", "Whole process s"],
            [(project.scans.count(), f"{wall_s:.1f}")],
        )


def verdict(folder: Path) -> None:
    with (
        Project(folder / "milk.db", create=True) as project,
        connect("sim:nir-m-r2", real_time=False) as connection,
    ):
        bench = Bench(project, connection)
        model = _milk_model(bench, 200)
        link, arrivals, delays = connection.spectrometer._link, [], []
        read_file = link.read_file
        link.read_file = lambda name: (read_file(name), arrivals.append(time.perf_counter()))[0]
        for number in range(100):
            run_unattended(FieldCheck(bench, f"carton-{number}", model, model_name="milk", claim="dunmoor"))
            delays.append(1e3 * (time.perf_counter() - arrivals[-1]))
    print_table(
        "From the third scan's last byte to the stored verdict (target: 50 ms)",
        ["First ms", "Median ms", "Worst of 100 ms"],
        [(f"{delays[0]:.1f}", f"{median(delays):.1f}", f"{max(delays):.1f}")],
    )


PARTS = {part.__name__: part for part in (rejected, study, verdict, vendor_files, large, records, kills)}


def main(names: list[str]) -> None:
    for name in names or PARTS:
        # Beside the checkout, since a temporary folder in memory would make every fsync free.
        with TemporaryDirectory(prefix=".capture-", dir=os.curdir) as folder:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
