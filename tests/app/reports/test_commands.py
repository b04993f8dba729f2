import json
from pathlib import Path

import pytest

from nirfield import reports
from nirfield_drivers.formats import write_spectra
from nirfield_models.frozen.model import load_model

TRAIN = "train", "known.csv", "--target", "label", "--method", "lda-knn", "-o", "m.nirmodel"


@pytest.fixture(autouse=True)
def known(nirfield, study):
    with Path("known.csv").open("wb") as file:
        write_spectra(study("milk", 20), file, ".csv")


def test_train_and_validate_write_reports_and_keep_json_clean(nirfield, read):
    trained = json.loads(nirfield(*TRAIN, "--report", "m.html", "--json").stdout)
    json.loads(nirfield("validate", "m.nirmodel", "known.csv", "--report", "v.html", "--json").stdout)
    for name, kind in (("m.html", "Model report"), ("v.html", "Validation report")):
        text = read(Path(name).read_text("utf-8")).text
        assert text.startswith(kind)
        assert trained["checksum"] in text


def test_a_failed_report_keeps_the_model_and_the_old_report(nirfield, monkeypatch):
    monkeypatch.setattr(reports, "model_report", lambda training: 1 / 0)
    Path("m.html").write_text("old")
    outcome = nirfield(*TRAIN, "--report", "m.html", "--force", code=1)
    assert "The model is saved as m.nirmodel, but its report" in outcome.stderr
    assert load_model("m.nirmodel").head().method == "lda-knn"
    assert Path("m.html").read_text() == "old"


def test_a_report_named_as_a_pdf_is_refused_before_training(nirfield):
    assert "print it from a browser" in nirfield(*TRAIN, "--report", "m.pdf", code=2).stderr
    assert not Path("m.nirmodel").exists()
