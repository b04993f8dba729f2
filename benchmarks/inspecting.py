"""The time of `inspect` and `predict -o`, and the outliers that a first look finds."""

import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import nirfield
from benchmarks.common import DATA, print_table
from benchmarks.tui import F4, RIGHT, terminal
from nirfield_drivers.formats import write_spectra

#: What an analyst would write for the two plots of spectra and scores.
PEER = """
import sys, numpy as np, matplotlib.figure
from sklearn.decomposition import PCA
X = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, usecols=range(2, 702))
X = (X - X.mean(1, keepdims=True)) / X.std(1, keepdims=True)
figure = matplotlib.figure.Figure()
left, right = figure.subplots(1, 2)
left.plot(X[:150].T)
right.scatter(*PCA(2).fit_transform(X).T)
figure.savefig("peer.png")
"""
COMMANDS = {
    "`inspect DATA`": "inspect {} --json",
    "`inspect DATA --report`": "inspect {} --report look.html --force",
    "`inspect MODEL MODEL`": "inspect a.nirmodel b.nirmodel",
    "`inspect MODEL MODEL DATA`": "inspect a.nirmodel b.nirmodel {}",
    "`predict -o OUT.csv`": "predict a.nirmodel {} -o out.csv --force",
    "`predict -o OUT.xlsx`": "predict a.nirmodel {} -o out.xlsx --force",
}
SETS = (
    *(
        "cassava_field/intact.csv",
        "corn/m5.csv",
        "cultivars/scio.csv",
        "diesel/nir.csv",
        "drinks/nirscan.csv",
    ),
    *(
        "emulsions/nir.csv",
        "mayonnaise/nir.csv",
        "milk_weeks/transmittance.csv",
        "olive_adulteration/nir.csv",
    ),
    *(
        "oregano/nir.csv",
        "plastics/avantes.csv",
        "powders/nirscan.csv",
        "soil/nir.csv",
        "sucrose/nirscan.csv",
    ),
    "wheat_instruments/a1.csv",
)
#: Each spoils a sample's scans, given the usual standard deviation along a spectrum.
FAULTS = {
    "A spike of one SD": lambda X, size, rng: X + size * (np.arange(X.shape[1]) == X.shape[1] // 3),
    "Noise of 0.05 SD": lambda X, size, rng: X + 0.05 * size * rng.normal(size=X.shape[1]),
    "An axis shifted by 2 %": lambda X, size, rng: X[
        :, np.maximum(np.arange(X.shape[1]) - X.shape[1] // 50, 0)
    ],
    "A gain of 1.5": lambda X, size, rng: 1.5 * X,
}
_TRIALS = 5
_CTRL_L = "\x0c"


def cpu_seconds(folder, *arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def soils(folder, times):
    """The soil spectra so many times over, with a little noise so that no two are the same."""
    (soil,) = nirfield.load_tables(DATA / "soil" / "nir.csv")
    values = np.tile(soil.values, (times, 1))
    values = (values + np.random.default_rng(times).normal(0, 1e-4, values.shape)).round(6)
    columns = {"sample": [f"s{row}" for row in range(len(values))], "Ciso": soil.columns["Ciso"] * times}
    table = replace(soil, values=values, columns=columns)
    with (folder / f"{times}.csv").open("wb") as file:
        write_spectra([table], file, ".csv")
    with nirfield.Project(folder / f"{times}.db", create=True) as project:
        project.import_data([table])


def screen_ms(folder, times):
    with terminal(folder, "-m", "nirfield", "--project", f"{times}.db") as shown:
        shown.ms_until("Sample")
        shown.timed([(F4, "Search")])
        views = [(RIGHT, view) for view in ("SNV, ", "1st derivative, ", "2nd derivative, ", "against PC 1")]
        first, *others = shown.timed([(_CTRL_L, "Raw, "), *views])
        return f"{first:.0f}", f"{max(others):.0f}"


def timings(folder):
    for name, steps in (("a", "none"), ("b", "snv,d1")):
        training = nirfield.train(DATA / "soil" / "nir.csv", "Ciso", method="pls", preprocess=steps)
        training.model.save(folder / f"{name}.nirmodel")
    sizes = 1, 10
    for times in sizes:
        soils(folder, times)
    peers = [cpu_seconds(folder, "-c", PEER, f"{times}.csv") for times in sizes]
    yield ["NumPy, scikit-learn and two plots, CPU s", *(f"{peer:.1f}" for peer in peers)]
    for name, command in COMMANDS.items():
        ours = [cpu_seconds(folder, "-m", "nirfield", *command.format(f"{n}.csv").split()) for n in sizes]
        yield [
            f"{name}, CPU s",
            *(f"{own:.1f} ({own / peer:.1f})" for own, peer in zip(ours, peers, strict=True)),
        ]
    yield from zip(
        ("Opening the screen, ms", "Its slowest view, ms"),
        *(screen_ms(folder, n) for n in sizes),
        strict=True,
    )


def outliers(table):
    return {outlier.sample for outlier in nirfield.first_look(table).modes[0].outliers}


def found(table, fault):
    hits, size = 0, table.values.std(axis=1).mean()
    clean = sorted(set(table.columns["sample"]) - outliers(table))
    for rng in map(np.random.default_rng, range(_TRIALS)):
        sample, values = rng.choice(clean), table.values.copy()
        rows = np.array(table.columns["sample"]) == sample
        values[rows] = fault(values[rows], size, rng)
        hits += sample in outliers(replace(table, values=values))
    return hits / _TRIALS


def detection():
    tables = [nirfield.load_tables(DATA / name)[0] for name in SETS]
    rates = {
        "None: the share of samples named": [len(outliers(t)) / len(set(t.columns["sample"])) for t in tables]
    }
    rates |= {name: [found(table, fault) for table in tables] for name, fault in FAULTS.items()}
    return ([name, *(f"{100 * f(own):.1f} %" for f in (np.mean, min, max))] for name, own in rates.items())


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        print_table(
            "Soil, 700 points (and times the peer)", ["", "825 samples", "8,250"], timings(Path(name))
        )
    print_table(f"Outliers in {len(SETS)} real sets", ["Fault", "Mean", "Least", "Most"], detection())
