"""The report on a model that has just been trained."""

from collections.abc import Callable

from nirfield.modelling.train import TrainedHead, Training
from nirfield.reports.authenticity import challenge_section, detection_section, selectivity_section
from nirfield.reports.calibration import data_section, exclusions_section, outliers_section
from nirfield.reports.drawing import house_style
from nirfield.reports.gate import gate_section
from nirfield.reports.methods import method_section
from nirfield.reports.page import Section
from nirfield.reports.performance import performance_section
from nirfield.reports.regression import regression_section
from nirfield.reports.spectra import ModeSpectra, spectra_section
from nirfield.reports.summary import HeadReport, head_report, model_page
from nirfield_models.progress import track


def model_report(training: Training) -> str:
    with house_style():
        heads = [_head_report(trained) for trained in track(training.heads, len(training.heads), "Targets")]
    return model_page("Model report", training.model, heads)


def _head_report(trained: TrainedHead) -> HeadReport:
    made = [section(trained) for section in track(_SECTIONS, len(_SECTIONS), "Drawing the report")]
    head = trained.head
    return head_report(
        head, trained.validation, head.validation, head.provenance["notes"], list(filter(None, made))
    )


def _cross_validation(trained: TrainedHead) -> Section | None:
    if trained.cross_validation.design == trained.validation.design:
        return None
    return performance_section(trained.head, trained.cross_validation, "Cross-validation")


def _spectra(trained: TrainedHead) -> Section:
    prepared = trained.prepared
    modes = [
        ModeSpectra(mode, measurements.means, prepared.truth)
        for mode, measurements in zip(prepared.inputs, prepared.measurements, strict=True)
    ]
    return spectra_section(trained.head, modes, "the training samples")


_SECTIONS: tuple[Callable[[TrainedHead], Section | None], ...] = (
    data_section,
    lambda trained: performance_section(trained.head, trained.validation),
    _cross_validation,
    lambda trained: challenge_section(trained.head.validation),
    lambda trained: detection_section(trained.head),
    lambda trained: selectivity_section(trained.head),
    lambda trained: gate_section(trained.head, trained.validation),
    _spectra,
    regression_section,
    exclusions_section,
    outliers_section,
    method_section,
)
