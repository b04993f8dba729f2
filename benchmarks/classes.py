"""Accuracy of the discriminant methods, and what the gate catches and rejects, on the real class sets."""

import numpy as np
from joblib import Parallel, delayed
from scipy import stats

from benchmarks.common import print_table
from benchmarks.tables import CLASS_SETS, as_triplicates, cells, splits, table, truth
from nirfield import Recipe
from nirfield.data import select, to_spectra
from nirfield.modelling.assembly import assemble
from nirfield_models import SNV, SavitzkyGolay
from nirfield_models.fitting.prepared import prepare
from nirfield_models.fitting.tasks import TASKS
from nirfield_models.frozen.head import judged
from nirfield_models.frozen.spectra import numbered

METHODS = {
    "LDA": {"method": "lda-knn"},
    "iNLDA": {"method": "inlda-knn"},
    "FiNLDA as printed": {"method": "finlda-knn", "as_published": True},
    "FiNLDA": {"method": "finlda-knn"},
}


def fit(spectra, seed, **choices):
    """What the fit behind `train` says of a table, without the cross-validation and its margin."""
    recipe = Recipe(target="label", seed=seed, **choices)
    found = TASKS["class"].fit(prepare(assemble([spectra], recipe).training, [None]), recipe)
    return lambda new: judged(found.inputs, found.judge, *numbered(to_spectra([new])))


def accuracy(spectra, seed, choices):
    right = []
    for training, test in splits(spectra, 3, seed):
        results = fit(training, seed, **choices)(test)
        right += list(results.answers == truth(test, "label", results.samples))
    return np.mean(right)


def our_gate(training, seed):
    model = fit(training, seed, method="finlda-knn")
    return lambda spectra: np.array([result.modes[""]["distance"] > 1 for result in model(spectra)])


def dd_simca(training, _seed):
    """Pomerantsev and Rodionova's data-driven SIMCA on our preprocessing: a PCA a class, 5 % rejection."""
    smooth = SavitzkyGolay(11, 2, 1).fit(training.values)

    def features(spectra):
        _, first, owner = np.unique(cells(spectra, "sample"), return_index=True, return_inverse=True)
        means = np.array([spectra.values[owner == sample].mean(axis=0) for sample in np.argsort(first)])
        return smooth.transform(SNV().fit_transform(means)), cells(spectra, "label")[np.sort(first)]

    def one_class(own):
        mean = own.mean(axis=0)
        _, singular, axes = np.linalg.svd(own - mean, full_matrices=False)
        kept = min(np.searchsorted(np.cumsum(singular**2), 0.95 * (singular**2).sum()) + 1, len(own) - 2, 10)

        def distances(X):
            scores = (X - mean) @ axes[:kept].T
            return np.array(
                [((scores / singular[:kept]) ** 2).sum(1), ((X - mean - scores @ axes[:kept]) ** 2).sum(1)]
            )

        scale = distances(own).mean(axis=1)
        freedom = np.clip(np.round(2 * scale**2 / distances(own).var(axis=1, ddof=1).clip(1e-300)), 1, 250)
        return lambda X: (freedom / scale) @ distances(X) <= stats.chi2.ppf(0.95, freedom.sum())

    X, labels = features(as_triplicates(training))
    accepts = [one_class(X[labels == label]) for label in np.unique(labels) if (labels == label).sum() > 2]
    return lambda spectra: ~np.any([accept(features(spectra)[0]) for accept in accepts], axis=0)


def caught(spectra, seed, gate):
    """By class, the share of its samples that a model of the other classes refuses."""
    labels = cells(spectra, "label")
    return [
        gate(select(spectra, labels != c), seed)(select(spectra, labels == c)).mean()
        for c in np.unique(labels)
    ]


def rejected(spectra, seed, gate):
    """Each genuine held-out triplicate's class, and whether it was refused."""
    labels, refused = [], []
    for training, test in splits(spectra, 3, seed):
        triplicates = as_triplicates(test)
        labels += list(truth(triplicates, "label", dict.fromkeys(triplicates.columns["sample"])))
        refused += list(gate(training, seed)(triplicates))
    return np.array(labels), np.array(refused)


def over_seeds(measure, spectra, seeds, argument):
    return Parallel(-1)(delayed(measure)(spectra, seed, argument) for seed in range(seeds))


def gate_row(name, gate_name, gate):
    spectra = table(CLASS_SETS[name])
    samples = truth(spectra, "label", dict.fromkeys(spectra.columns["sample"]))
    classes, sizes = np.unique(samples, return_counts=True)
    catches = np.mean(over_seeds(caught, spectra, 5, gate), axis=0)
    labels, refused = np.concatenate(over_seeds(rejected, spectra, 5, gate), axis=1)
    refused = refused == "True"
    by_class = np.array([refused[labels == label].mean() for label in classes])

    def worst(shares, index):
        return f"{shares[index]:.1%} ({classes[index]}, {sizes[index]})"

    large = worst(by_class, (by_class * (sizes >= 15)).argmax()) if (sizes >= 15).any() else "none"
    return [
        name, gate_name, f"{catches.mean():.1%}", f"{np.average(catches, weights=sizes):.1%}",
        worst(catches, catches.argmin()), f"{refused.mean():.1%}", worst(by_class, by_class.argmax()), large,
    ]  # fmt: skip


def main():
    gates = {"ours": our_gate, "DD-SIMCA": dd_simca}
    print_table(
        "Accuracy per sample: median of ten 3-fold splits",
        ["Set", *METHODS],
        (
            [name, *(f"{np.median(over_seeds(accuracy, table(path), 10, m)):.1%}" for m in METHODS.values())]
            for name, path in CLASS_SETS.items()
        ),
    )
    print_table(
        "The gate: mean of five seeds; in brackets, the class and its samples",
        [
            "Set", "Gate", "Unseen caught, by class", "By sample", "Worst",
            "Genuine rejected", "Worst", "Worst of 15 or more",
        ],
        (gate_row(name, *gate) for name in CLASS_SETS for gate in gates.items()),
    )  # fmt: skip


if __name__ == "__main__":
    main()
