"""The cost of a whole `nirfield train`, validation included, against release 0.1.0."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from distributed import LocalCluster
from scipy.stats import gmean

from benchmarks import release
from benchmarks.common import DATA, load, print_table, seconds
from nirfield_models import Spectra, load_model
from nirfield_models.methods import method_names

SETS = {
    "corn/m5": "oil",
    "corn/mp5": "protein",
    "diesel/nir": "BP50",
    "soil/nir": "Ciso",
    "emulsions/nir": "PUFA_fat",
    "sucrose/nirscan": "sucrose",
    "milk_weeks/transmittance": "fat",
    "wheat_instruments/a1": "protein",
    "drinks/nirscan": "label",
    "powders/nirscan": "label",
    "mayonnaise/nir": "label",
    "plastics/avantes": "label",
    "plastics/led": "label",
    "cultivars/scio": "label",
}
DIESEL = ["BP50", "CN", "D4052", "FLASH", "FREEZE", "TOTAL", "VISC"]


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float
    file_mb: float
    verdict_ms: float


def train(data, *options, released=False):
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "nirfield", "train", data, "-o", "m.nirmodel", *options]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        environment, start = release.environment() if released else None, time.perf_counter()
        with subprocess.Popen(command, cwd=folder, env=environment, **quiet) as process:
            usage = os.wait4(process.pid, 0)[2]
        wall, path = time.perf_counter() - start, Path(folder, "m.nirmodel")
        cpu, size = usage.ru_utime + usage.ru_stime, path.stat().st_size / 1e6
        return Cost(cpu, wall, usage.ru_maxrss / 1024, size, verdict_ms(load_model(path)))


def verdict_ms(model):
    mode = model.heads[0].inputs[0]
    values, samples = np.tile(mode.typical, (mode.replicates, 1)), ["one"] * mode.replicates
    scans = Spectra(axis=mode.axis, values=values, samples=samples, mode=mode.name, unit=mode.unit)
    return 1000 * seconds(lambda: list(model.predict(scans)), repeats=5)


def real_sets():
    gains = []
    for name, target in SETS.items():
        now, then = (train(DATA / f"{name}.csv", "--target", target, released=r).cpu_s for r in (False, True))
        gains.append(then / now)
        yield name, f"{now:.1f}", f"{then / now:.1f}"
    yield "Geometric mean", "", f"{gmean(gains):.1f}"
    now = train(DATA / "diesel/nir.csv", *(f"--target={target}" for target in DIESEL)).cpu_s
    then = sum(train(DATA / "diesel/nir.csv", "--target", target, released=True).cpu_s for target in DIESEL)
    yield "diesel/nir, seven properties", f"{now:.1f}", f"{then / now:.1f}"


def named_methods():
    for method in method_names("quantity"):
        runs = ([DATA / f"{name}.csv", "--target", SETS[name]] for name in ("diesel/nir", "soil/nir"))
        yield method, *(f"{train(*run, '--method', method).wall_s:.1f}" for run in runs)


def soils():
    axis, X, columns = load("soil/nir.csv")
    known = columns["Ciso"] != ""
    return axis, X[known], columns["Ciso"][known].astype(float)


def write(path, samples, targets, axis, X):
    header = ",".join(["sample", "t", *(f"{point:.8g}" for point in axis)])
    np.savetxt(path, np.column_stack([samples, targets, X]), "%.6g", ",", header=header, comments="")
    return path


def mixed_soils(path, count):
    """Simulated: each sample mixes three real soils."""
    (axis, X, y), rng = soils(), np.random.default_rng(0)
    parts, shares = rng.integers(len(y), size=(3, count)), rng.dirichlet([0.5] * 3, count).T
    values = (shares * y[parts]).sum(axis=0) + rng.normal(0, 0.05, count)
    spectra = sum(share[:, None] * X[part] for share, part in zip(shares, parts, strict=True))
    return write(path, np.arange(count), values, axis, spectra + rng.normal(0, 1e-4, spectra.shape))


def soil_classes(path, count, points=234):
    """Simulated: ten triplicates of each of so many real soils, each with a little of another."""
    (axis, X, _), rng = soils(), np.random.default_rng(0)
    classes, grid = np.arange(count).repeat(10), np.linspace(axis[0], axis[-1], points)
    mixed = 0.85 * X[classes] + 0.15 * X[rng.integers(len(X), size=len(classes))]
    scans = np.array([np.interp(grid, axis, row) for row in mixed]).repeat(3, axis=0)
    scans += rng.normal(0, 1e-3, scans.shape)
    return write(path, np.arange(len(classes)).repeat(3), classes.repeat(3), grid, scans)


def large_sets(folder):
    cases = [
        ("20,000 x 700", mixed_soils, 20_000, "quantity", "pls"),
        ("300 classes", soil_classes, 300, "class", "finlda-knn"),
    ]
    for name, make, size, kind, method in cases:
        half, whole = (
            train(make(folder / "t.csv", n), "--target=t", f"--kind={kind}") for n in (size // 2, size)
        )
        simple = train(folder / "t.csv", "--target=t", f"--method={method}", released=True)
        yield large_row(
            name, whole, f"{whole.cpu_s / simple.cpu_s:.1f} x {method}", f"{whole.cpu_s / half.cpu_s:.1f}"
        )
    fine = train(soil_classes(folder / "t.csv", 3, 50_000), "--target=t", "--kind=class")
    yield large_row("3 classes x 50,000 points", fine, "", "")


def large_row(name, cost, *ratios):
    return name, f"{cost.cpu_s:.0f}", *ratios, *(f"{figure:.0f}" for figure in cost[2:])


def workers():
    job = [DATA / "diesel/nir.csv", *(f"--target={target}" for target in DIESEL[:2])]
    yield "One thread", f"{train(*job, '--jobs=1').wall_s:.1f}"
    yield "Two threads", f"{train(*job, '--jobs=2').wall_s:.1f}"
    with (
        LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        ExitStack() as stack,
    ):
        address = cluster.scheduler_address
        worker = [sys.executable, "-m", "dask", "worker", address, "--host=127.0.0.1", "--no-dashboard"]
        for _ in range(2):
            process = subprocess.Popen([*worker, "--nthreads=1", "--no-nanny"], stderr=subprocess.DEVNULL)
            stack.callback(stack.enter_context(process).terminate)
        cluster.wait_for_workers(2)
        train(DATA / "corn/mp5.csv", "--target=oil", f"--scheduler={address}")  # The workers import nirfield.
        yield "Two Dask workers", f"{train(*job, f'--scheduler={address}').wall_s:.1f}"


if __name__ == "__main__":
    for released in (False, True):  # Compiles the kernels, if they are not cached.
        train(DATA / "corn/m5.csv", "--target", "oil", released=released)
        train(DATA / "mayonnaise/nir.csv", "--target", "label", released=released)
    print_table("The default", ["Set", "CPU seconds", "Times faster than 0.1.0"], real_sets())
    with TemporaryDirectory() as folder:
        header = ["Simulated", "CPU seconds", "Against 0.1.0", "Against half the data", "Peak MB", "File MB"]
        print_table("Large sets", [*header, "Verdict, ms"], large_sets(Path(folder)))
    print_table("The named methods, in seconds", ["Method", "diesel", "soil"], named_methods())
    print_table("Two properties of diesel", ["Workers", "Seconds"], workers())
