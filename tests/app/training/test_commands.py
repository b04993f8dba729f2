import json
from pathlib import Path

import pytest
from distributed import LocalCluster
from openpyxl import load_workbook

from nirfield_drivers.formats import write_spectra


@pytest.fixture
def saved(nirfield, study):
    def save(name, *measured):
        with Path(name).open("wb") as file:
            write_spectra(study(*measured), file, ".csv")
        return name

    return save


def test_train_predict_and_validate_a_class(nirfield, saved):
    options = "--target", "label", "--method", "finlda-knn", "-o", "m.nirmodel"
    trained = json.loads(nirfield("train", saved("known.csv", "milk", 60), *options, "--json").stdout)
    assert trained["method"] == "finlda-knn"
    assert (trained["validation"]["samples"], trained["validation"]["accuracy"]) == (60, 1)

    saved("new.csv", "milk", ["alderlea-901", "dunmoor-901", "fernhill-001"])
    results = json.loads(
        nirfield("predict", "m.nirmodel", "new.csv", "--claim", "alderlea", "--json", code=3).stdout
    )
    assert [(r["status"], r["label"]) for r in results] == [
        ("ok", "alderlea"),
        ("mismatch", "dunmoor"),
        ("unknown", None),
    ]
    assert "GENUINE" not in nirfield("predict", "m.nirmodel", "new.csv").stdout
    assert "1 of 1 foreign or spiked samples" in nirfield("validate", "m.nirmodel", "new.csv").stdout
    assert "exists" in nirfield("train", "known.csv", *options, code=1).stderr


def test_limits_decide_the_exit_code(nirfield, saved):
    options = "--target", "fat", "--method", "pls", "--unit", "%", "--limits", "3:", "-o", "fat.nirmodel"
    assert "RMSECV" in nirfield("train", saved("known.csv", "milk", 40), *options).stdout
    assert "PASS" in nirfield("predict", "fat.nirmodel", saved("whole.csv", "milk", ["cloverby-901"])).stdout
    assert (
        "FAIL"
        in nirfield("predict", "fat.nirmodel", saved("thin.csv", "milk", ["brookvale-901"]), code=3).stdout
    )
    Path("two.csv").write_text("".join(Path("whole.csv").read_text().splitlines(keepends=True)[:-1]))
    assert "MEASURE AGAIN" in nirfield("predict", "fat.nirmodel", "two.csv", code=4).stdout


def test_not_even_force_overwrites_the_data(nirfield, saved):
    before = Path(saved("known.csv", "milk", 10)).read_bytes()
    nirfield("train", "known.csv", "--target", "fat", "-o", "known.csv", "--force", code=1)
    assert Path("known.csv").read_bytes() == before


def test_a_sample_id_cannot_drive_the_terminal(nirfield, saved, brand_model):
    brand_model.save("m.nirmodel")
    output = nirfield("predict", "m.nirmodel", saved("new.csv", "milk", ["[bold]\x1b[2Jx"])).stdout
    assert output.startswith(r"[bold]\x1b[2Jx")


def test_a_cluster_and_any_number_of_jobs_give_the_same_model(nirfield, saved):
    options = "train", saved("known.csv", "milk", 30), "--target", "fat", "--effort", "quick"
    nirfield(*options, "-o", "threads.nirmodel")
    nirfield(*options, "-o", "one.nirmodel", "--jobs", "1")
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        nirfield(*options, "-o", "cluster.nirmodel", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    assert len({Path(f"{name}.nirmodel").read_bytes() for name in ("threads", "one", "cluster")}) == 1


def test_predict_writes_one_row_a_sample_in_which_text_stays_text(nirfield, saved):
    options = "--target", "label", "--target", "fat", "--method", "lda-knn", "--method", "fat=pls"
    nirfield("train", saved("known.csv", "milk", 40), *options, "-o", "m.nirmodel")
    new = Path(saved("new.csv", "milk", ["alderlea-901", "fernhill-001"]))
    new.write_text(new.read_text().replace("fernhill-001", "=1+1"))
    predict = "predict", "m.nirmodel", new, "--claim", "alderlea"
    results = json.loads(nirfield(*predict, "-o", "out.xlsx", "--json", code=3).stdout)
    header, genuine, other = load_workbook("out.xlsx").active.iter_rows()
    row = {name.value: cell.value for name, cell in zip(header, genuine, strict=True)}
    assert (row["status"], row["label"]) == ("ok", "alderlea")
    assert row["fat"] == pytest.approx(results[1]["value"])
    assert (other[0].value, other[0].data_type, other[1].value) == ("=1+1", "s", "unknown")

    assert "1 GENUINE, 1 UNKNOWN" in nirfield(*predict, "-o", "out.csv", code=3).stdout
    assert Path("out.csv").read_text().splitlines()[2].startswith("'=1+1,unknown")
    assert "exists" in nirfield(*predict, "-o", "out.csv", code=1).stderr
    assert "would destroy" in nirfield(*predict, "-o", new, "--force", code=1).stderr


def test_help_lists_every_option_under_a_purpose(nirfield):
    others = nirfield("train", "--help").stdout.partition("Other options:")[2]
    assert [word for word in others.split() if word.startswith("--")] == ["--help"]
