"""Naming a class: a method's voters, a gate on each mode that they use, and the margin to be named."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.errors import ModelError
from nirfield_models.fitting.adulterants.fit import fit_adulterant_tests
from nirfield_models.fitting.challenge import Spike, challenge
from nirfield_models.fitting.dataset import Dataset
from nirfield_models.fitting.fit import Fit, columns_read
from nirfield_models.fitting.folds import Fold
from nirfield_models.fitting.gates import fit_class_gate
from nirfield_models.fitting.margins import with_margins
from nirfield_models.fitting.metrics import beats_chance, chance_accuracy, confusion_matrix
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.fitting.tasks.task import Task
from nirfield_models.fitting.transfer.classes import ClassTransfer
from nirfield_models.fitting.validation import ENOUGH_TO_CONDEMN, Validation
from nirfield_models.frozen.judges.classes import ANY_MARGIN, Band, Classifier
from nirfield_models.frozen.panel import Panel
from nirfield_models.frozen.records import ClassFigures, Figures, Overlap, Pair
from nirfield_models.frozen.steps import Msc
from nirfield_models.methods import Settings
from nirfield_models.splits import group_means
from nirfield_models.words import some_of

#: Two classes are similar if this share of one lies within the other's gate.
_SIMILAR = 0.25
_CLOSEST_PAIRS = 20
#: How many measurements' worth of weight all classes have in one class's band.
_POOLED_SCATTER = 2


@dataclass(frozen=True, eq=False)
class ClassValidation(Validation):
    #: The spiked samples by id. Whatever their label, they are of no class.
    spiked: Mapping[str, Spike] = field(default_factory=dict)

    @cached_property
    def answers(self) -> Array:
        return np.array([result.nearest or "" for result in self.results], str)

    @cached_property
    def scored(self) -> Mask:
        return np.isin(self.answers, self.classes) & self.genuine

    @cached_property
    def genuine(self) -> Mask:
        spiked = np.array([result.sample in self.spiked for result in self.results], bool)
        return np.asarray(np.isin(self.truth, self.classes) & ~spiked)

    @cached_property
    def passed(self) -> Mask:
        """A spiked sample that is taken for another class would fail its claim."""
        return np.asarray(self.trusted & ((self.answers == self.truth) | ~np.isin(self.truth, self.classes)))

    @property
    def convincing(self) -> bool:
        return beats_chance(self.truth[self.scored], self.answers[self.scored])

    @property
    def hopeless(self) -> bool:
        figures = self.figures
        enough = figures["samples"] >= ENOUGH_TO_CONDEMN and len(figures["classes"]) > 1
        return enough and figures["accuracy"] <= figures["chance"]

    @property
    def outliers(self) -> list[int]:
        """Those that were given another class's name, the most clearly first."""
        wrong: list[int] = np.flatnonzero(self.trusted & self.scored & (self.answers != self.truth)).tolist()
        return sorted(wrong, key=lambda row: -self.results[row].candidates[0]["score"])

    @property
    def losses(self) -> Floats:
        return np.asarray(self.answers != self.truth, np.float64)

    def _with_own_figures(self, common: Figures) -> Figures:
        right, trusted, scored = self.answers == self.truth, self.trusted, self.scored
        outsiders = self.judged & ~self.genuine
        by_class: dict[str, ClassFigures] = {
            name: {
                "samples": int(own.sum()),
                "accuracy": float(right[own].mean()),
                "rejected": self.share(own, "unknown", "not_transferred"),
                "inconclusive": self.share(own, "inconclusive"),
            }
            for name in self.classes
            if (own := scored & (self.truth == name)).any()
        }
        return {
            **common,
            "accuracy": float(right[scored].sum() / max(scored.sum(), 1)),
            "accuracy_spread": float(
                np.std([c["accuracy"] for c in by_class.values()] or [0], ddof=len(by_class) > 1)
            ),
            "chance": chance_accuracy(self.truth[scored], self.answers[scored]),
            "wrong_verdicts": int((trusted & ~right & scored).sum()),
            "wrong_inconclusive": int(((self.status == "inconclusive") & ~right & scored).sum()),
            "classes": by_class,
            "confusion": confusion_matrix(self.truth[scored], self.answers[scored], self.classes),
            "outsiders": int(outsiders.sum()),
            "outsiders_accepted": int((outsiders & self.passed).sum()),
            "adulterated": self.share(scored, "adulterated"),
            "challenge": challenge(
                [
                    self.spiked.get(r.sample, (truth, None))
                    for r, truth in zip(self.results, self.truth.tolist(), strict=True)
                ],
                outsiders,
                ~self.passed,
                self.status == "adulterated",
            ),
        }


class ClassTask(Task):
    validation = ClassValidation
    transfer = ClassTransfer
    fewest_groups = 3
    needs_every_fold = False

    def strata(self, data: Dataset) -> Array:
        return data.truth

    def check_enough(self, data: Dataset, target: str) -> None:
        names = np.unique(data.truth).tolist()
        if len(names) < 2:
            raise ModelError(
                f"The training data has only one class ({some_of(names)}). Telling classes apart needs at "
                "least two: add others, or name no method, for a one-class model."
            )
        if sum(len(np.unique(data.groups[data.truth == name])) > 1 for name in names) < 2:
            raise ModelError(
                f"No two classes in '{target}' were each measured in two or more separate samples or groups, "
                "so nothing is left to validate on. Scans with one id are one sample: measure separate "
                "portions, each under its own id."
            )

    def fit(self, data: Prepared, settings: Settings) -> Fit:
        preprocessing, preprocessed = data.preprocessed(settings.preprocess)
        panel, estimators = settings.methods[0].building(settings)(preprocessed)
        used = panel.modes
        inputs = tuple(data.inputs[mode] for mode in used)
        voters = tuple(
            replace(v, mode=used.index(v.mode), step=preprocessing[v.mode].then(v.step)) for v in panel.voters
        )
        judge = guarded(Classifier, Panel(voters), data, used, settings)
        columns = tuple(
            np.unique(
                np.hstack([columns_read(v.step, len(mode.axis)) for v in panel.voters if v.mode == index])
            )
            for index, mode in zip(used, inputs, strict=True)
        )
        return Fit(inputs, judge, columns, estimators)

    def calibrated(
        self, fit: Fit, folds: Sequence[Fold], replicates: Sequence[int]
    ) -> tuple[Fit, list[Fold]]:
        return with_margins(fit, folds, replicates)

    def with_training_figures(self, figures: Figures, data: Prepared, fit: Fit) -> Figures:
        names, classes = data.class_names, data.classes
        distances = np.max([gate.distances_to_each(X) for gate, X in fit.gated_means(data)], axis=0)
        shares = group_means((distances <= 1).astype(np.float64), classes)
        overlaps: list[Overlap] = [
            {"label": names[own], "passes_as": names[other], "share": float(shares[own, other])}
            for own, other in np.argwhere(shares >= _SIMILAR)
            if own != other
        ]
        medians = np.array([np.median(distances[classes == c], axis=0) for c in range(len(names))])
        # Of a pair's two directions, the closer one is the risk.
        closer = np.argwhere((medians < medians.T) | np.triu(medians == medians.T, 1))
        selectivity: list[Pair] = [
            {
                "label": names[own],
                "other": names[other],
                "distance": float(medians[own, other]),
                "share": float(shares[own, other]),
            }
            for own, other in closer[np.argsort(medians[tuple(closer.T)], kind="stable")[:_CLOSEST_PAIRS]]
        ]
        return {**figures, "overlaps": overlaps, "selectivity": selectivity}


def guarded(
    kind: type[Classifier], panel: Panel, data: Prepared, modes: Sequence[int], settings: Settings
) -> Classifier:
    """A judge with that panel, a gate on each of `modes`, and the adulterant tests."""
    inputs, measurements = [data.inputs[m] for m in modes], [data.measurements[m] for m in modes]
    names, classes, rejection = data.class_names, data.classes, settings.false_rejection / len(modes)
    gates, outer_limits = zip(
        *(fit_class_gate(own, classes, rejection, settings.seed) for own in measurements), strict=True
    )
    bands = tuple(_band(own.scans, classes) for own in measurements)
    judge = kind(names, panel, gates, bands, max(outer_limits), (ANY_MARGIN,) * len(names))
    if len(names) == 1 and not data.adulterants:
        return judge
    return replace(judge, tests=fit_adulterant_tests(judge, inputs, measurements, classes, data.adulterants))


def _band(scans: Floats, classes: Indices) -> Band:
    edges = [np.quantile(scans[classes == c], [0.025, 0.975], axis=(0, 1)) for c in np.unique(classes)]
    spectra = scans.mean(axis=1)
    means, sizes = group_means(spectra, classes), np.bincount(classes)[:, None]
    residuals = np.vstack([Msc(mean)(spectra[classes == c]) - mean for c, mean in enumerate(means)])
    squares = group_means(residuals**2, np.sort(classes))
    # A small class borrows from the others, and a new sample lies further from the mean than its own do.
    variance = (sizes * squares + _POOLED_SCATTER * (residuals**2).mean(axis=0)) / (
        sizes - 1 + _POOLED_SCATTER
    )
    low, high = np.swapaxes(edges, 0, 1)
    return Band(means, low, high, np.sqrt(variance * (1 + 1 / sizes)))
