import json
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nirfield import predict, train
from nirfield_models import ModelError, load_model
from nirfield_models.frozen.file import checksum
from nirfield_models.frozen.steps import Step


@pytest.fixture(scope="module")
def saved(brand_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "milk.nirmodel"
    brand_model.save(path)
    return path


def test_a_loaded_model_gives_the_same_results(saved, brand_model, study):
    cartons, loaded = study("milk", 12, seed=3), load_model(saved)
    assert list(predict(loaded, cartons)) == list(predict(brand_model, cartons))
    assert loaded.checksum == brand_model.checksum


def test_the_same_data_and_seed_give_the_same_file(saved, study, tmp_path):
    train(study("milk", 60), "label", method="finlda-knn").model.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


def test_nothing_is_overwritten_unasked(saved, brand_model):
    with pytest.raises(FileExistsError):
        brand_model.save(saved)


def test_a_newer_format_is_refused_by_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "new", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": "nirmodel", "version": 99}))
    with pytest.raises(ModelError, match="format 99, from a newer nirfield"):
        load_model(tmp_path / "new")


@given(where=st.floats(0, 1), noise=st.binary(max_size=8), cut=st.booleans(), near_end=st.booleans())
def test_damage_is_refused_or_changes_nothing(saved, brand_model, where, noise, cut, near_end):
    content = saved.read_bytes()
    at = len(content) - int(where * (2000 if near_end else len(content)))
    damaged = saved.with_suffix(".damaged")
    damaged.write_bytes(content[:at] + (b"" if cut else noise + content[at + len(noise) :]))
    try:
        outcome = load_model(damaged).checksum
    except ModelError as error:
        outcome = str(error)
    assert outcome == brand_model.checksum or "damaged" in outcome


def test_a_fresh_process_knows_every_part_that_a_file_can_name():
    script = """
import importlib, pkgutil, nirfield_models
import nirfield_models.frozen.model
from nirfield_models.frozen.part import PARTS
known = set(PARTS)
for module in pkgutil.walk_packages(nirfield_models.__path__, "nirfield_models."):
    importlib.import_module(module.name)
print(set(PARTS) - known)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_predicting_imports_numpy_alone(saved, tmp_path):
    axis = ",".join(map(str, load_model(saved).inputs[0].axis))
    (tmp_path / "a.csv").write_text(f"sample,simulated,{axis}\na,yes,{axis}\n")
    script = (
        "import sys; from nirfield.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "print({'scipy', 'sklearn', 'numba', 'joblib', 'pandas', 'textual', 'matplotlib'} & set(sys.modules))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script, "predict", saved, tmp_path / "a.csv"], text=True
    )
    assert "MEASURE AGAIN" in output
    assert output.endswith("set()\n")


def test_a_user_s_own_step_takes_over_no_stored_one(saved, brand_model, study):
    class Level(Step):
        def __call__(self, X):
            return X[:, :2]

    cartons = study("milk", 6, seed=3)
    assert list(predict(saved, cartons)) == list(predict(brand_model, cartons))
    with pytest.raises(ModelError, match="Level is not one of nirfield's parts"):
        checksum(Level())
    with pytest.raises(TypeError, match="can have no tag"):
        type("Level", (Step,), {"__module__": __name__}, tag="level")
