import pytest

from nirfield import Project, connect, train
from nirfield.errors import NeedsOperator
from nirfield.measuring import Bench, Study, Unattended
from nirfield_models.frozen.model import load_model
from nirfield_simulators.scenarios import SCENARIOS

HANDHELD = ("--device", "sim:nir-m-r2", "--skip-warm-up")


def test_a_study_remembers_to_repack_and_its_model_asks_for_it(nirfield):
    said = nirfield("scan", "dunmoor-900", "--label", "dunmoor", "--repack", *HANDHELD, typed="\n" * 4).stderr
    assert [said.count(f"Repack dunmoor-900, for scan {n} of 3") for n in (1, 2, 3)] == [0, 1, 1]
    for sample in SCENARIOS["milk"].study(30):
        said = nirfield("scan", sample.id, "--label", sample.label, *HANDHELD, typed="\n" * 4).stderr
    assert said.count("Repack") == 2
    assert "Repack" not in nirfield("scan", "other", "--no-repack", *HANDHELD, typed="\n" * 2).stderr

    nirfield("export", "-o", "spectra.csv")
    nirfield("import", "spectra.csv", "--project", "copy.db")
    assert "with repacking" in nirfield("train", "copy.db", "--method", "lda-knn", "-o", "m.nirmodel").stdout
    assert load_model("m.nirmodel").repack
    check = ("scan", "dunmoor-901", "--model", "m.nirmodel", *HANDHELD)
    assert nirfield(*check, typed="\n" * 8).stderr.count("Repack dunmoor-901, for scan") >= 2
    assert "chosen for a study" in nirfield(*check, "--no-repack", code=2).stderr


def test_for_files_repacking_is_stated_in_training(study, brand_model):
    assert not brand_model.repack
    assert train(study("milk", 30), "label", method="lda-knn", repack=True).model.repack


def test_nobody_repacks_in_a_script(tmp_path, monkeypatch):
    with Project(tmp_path / "p.db", create=True) as project, connect("sim:nir-m-r2", real_time=False) as unit:
        monkeypatch.setattr(type(unit), "loads_itself", False)
        with pytest.raises(NeedsOperator, match="repack"):
            Unattended([Study(Bench(project, unit), "flour", repack=True)])
