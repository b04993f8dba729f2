"""Prediction and start-up, against the like scikit-learn pipelines. Ours also check and gate each sample."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
from scipy.signal import savgol_filter
from sklearn.covariance import LedoitWolf
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, scale

from benchmarks.common import DATA, print_table, seconds
from benchmarks.tables import cells, table
from nirfield import train
from nirfield_models import Spectra

SPECTRA = 100_000
NIRFIELD = Path(sys.executable).with_name("nirfield")
PEER_SCRIPT = """
import sys, joblib, numpy as np
X = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1, usecols=range(3, 231))
print(joblib.load(sys.argv[1]).predict(X.mean(axis=0, keepdims=True)))
"""
#: A child inherits its parent's peak memory, so a small process starts the one that is measured.
MEMORY_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


def classifiers(spectra):
    """Our model, the bare pipeline, and the gate as scikit-learn would do it."""
    X, y = spectra.values, cells(spectra, "label")
    smooth = FunctionTransformer(savgol_filter, kw_args={"window_length": 11, "polyorder": 1})
    peer = make_pipeline(smooth, PCA(20), LinearDiscriminantAnalysis(), KNeighborsClassifier(3)).fit(X, y)

    def shape(X):
        return savgol_filter(scale(X, axis=1), 11, 2, 1)

    centres = np.array([shape(X[y == label]).mean(axis=0) for label in peer.classes_])
    precision = LedoitWolf().fit(shape(X) - centres[np.searchsorted(peer.classes_, y)]).precision_

    def gate(X, named):
        offsets = shape(X) - centres[np.searchsorted(peer.classes_, named)]
        return np.vecdot(offsets @ precision, offsets)

    return train(spectra, "label", method="finlda-knn").model, peer, gate


def quantifiers(spectra):
    training = train(spectra, "oil", method="pls")
    peer = PLSRegression(training.heads[0].fit.estimators[0][0].factors_, scale=False)
    pca = PCA(12).fit(spectra.values)

    def gate(X, _values):
        residuals = X - pca.inverse_transform(pca.transform(X))
        return np.vecdot(residuals, residuals)

    return training.model, peer.fit(spectra.values, cells(spectra, "oil").astype(float)), gate


def bulk_row(name, spectra, model, peer, gate, replicates):
    rng = np.random.default_rng(0)
    X = spectra.values[rng.integers(len(spectra), size=SPECTRA // replicates).repeat(replicates)]
    X += rng.normal(0, 1e-4, X.shape)
    batch = Spectra(axis=spectra.axis, values=X, samples=[str(row // replicates) for row in range(len(X))])

    def predict(gated):
        means = X.reshape(-1, replicates, X.shape[1]).mean(axis=1) if replicates > 1 else X
        answers = peer.predict(means)
        return gate(means, answers) if gated else answers

    ours = seconds(lambda: model.predict(batch), 5)
    gated, bare = (seconds(partial(predict, gated), 5) for gated in (True, False))
    return [name, f"{ours:.3f} s", *(f"{theirs:.3f} s, {theirs / ours:.1f} x" for theirs in (gated, bare))]


def process_rows(model, peer, folder):
    model.save(folder / "ours.nirmodel")
    joblib.dump(peer, folder / "peer.joblib")
    lines = (DATA / "powders/nirscan.csv").read_text().splitlines(keepends=True)
    (folder / "sample.csv").write_text("".join(lines[:4]))
    commands = {
        "scikit-learn script": [
            sys.executable,
            "-c",
            PEER_SCRIPT,
            folder / "peer.joblib",
            folder / "sample.csv",
        ],
        "nirfield predict": [NIRFIELD, "predict", folder / "ours.nirmodel", folder / "sample.csv"],
        "import numpy": [sys.executable, "-c", "import numpy"],
        "nirfield --help": [NIRFIELD, "--help"],
    }
    cached = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    times = {
        name: seconds(
            lambda c=command: subprocess.run(c, stdout=subprocess.DEVNULL, check=True, env=cached), 10
        )
        for name, command in commands.items()
    }
    for name, command in commands.items():
        memory = int(subprocess.check_output([sys.executable, "-c", MEMORY_SCRIPT, *command]))
        yield [
            name,
            f"{times[name]:.3f} s",
            f"{times[name] / times['scikit-learn script']:.2f}",
            f"{memory} MB",
        ]


def main():
    powders, corn = table("powders/nirscan.csv"), table("corn/m5.csv")
    brand = classifiers(powders)
    with TemporaryDirectory() as folder:
        print_table(
            "A whole process, one triplicate",
            ["Command", "Time", "Of the peer's", "Memory"],
            process_rows(*brand[:2], Path(folder)),
        )
    print_table(
        f"{SPECTRA:,} spectra in memory",
        ["Model", "nirfield", "scikit-learn with a gate", "Without a gate or checks"],
        [
            bulk_row("FiNLDA kNN, powders, in triplicates", powders, *brand, 3),
            bulk_row("FiNLDA kNN, powders, one a sample", powders, *brand, 1),
            bulk_row("PLS, corn, one a sample", corn, *quantifiers(corn), 1),
        ],
    )


if __name__ == "__main__":
    main()
