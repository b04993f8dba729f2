import pytest

from nirfield.project import Notes, ProjectError


def labels(project, column="label"):
    (table,) = project.tables()
    cells = zip(table.columns["sample"], table.columns.get(column, ()), strict=False)
    return {sample: cell for sample, cell in cells if cell}


@pytest.mark.parametrize(
    ("label", "fat", "overall"),
    [
        ("ok", "ok", "ok"),
        ("inconclusive", "out_of_spec", "out_of_spec"),
        ("adulterated", "out_of_spec", "adulterated"),
        ("ok", "not_transferred", "not_transferred"),
    ],
)
def test_a_check_has_a_result_for_each_target_and_the_gravest_verdict(
    inspector, project, label, fat, overall
):
    check = inspector.check("c", label, fat=fat)
    assert (check.status, check.scan_ids) == (overall, (1, 2))
    assert [(r.target, r.status) for r in project.results.all()] == [("label", label), ("fat", fat)]


def test_one_further_portion_is_final(inspector, project):
    first = inspector.check("c", "inconclusive")
    assert project.checks.awaiting_portion("c", "hash", "other claim") is None
    inspector.check("c", "bad_scan", first_portion=first)
    assert project.checks.awaiting_portion("c", "hash", "a") == first
    further = inspector.check("c", "inconclusive", first_portion=first)
    assert (further.scan_ids, project.checks.get(1).superseded_by) == ((1, 2, 5, 6), 3)
    assert project.checks.awaiting_portion("c", "hash", "a") is None
    columns = project.tables()[0].columns
    assert list(zip(columns["sample"], columns["portion"], strict=True))[::2] == [
        ("c (check 1)", ""),
        ("c (check 2)", ""),
        ("c (check 1)", "2"),
    ]
    for final in first, further:
        with pytest.raises(ProjectError, match="is final"):
            inspector.check("c", first_portion=final)


def test_only_a_final_verdict_takes_a_sample_off_the_list(inspector, project):
    for status in ("ok", "unknown", "bad_scan", "not_transferred", "inconclusive"):
        inspector.check(status, status)
    assert project.checks.judged_samples("hash") == {"ok", "unknown"}


def test_notes_are_kept_until_changed_and_a_samples_own_lot_comes_first(inspector, project):
    project.import_data(sheets=[{"sample": ["listed"], "Lot": ["L9"]}])
    project.checks.change_notes(place="Depot", lot="L1")
    assert inspector.check("c").notes == Notes("Depot", "L1")
    project.checks.change_notes(place=None, comment="dented")
    assert inspector.check("listed").notes == Notes("Depot", "L9", "dented")
    assert labels(project, "lot") == {"c": "L1", "listed": "L9"}


def test_a_claim_is_a_listed_samples_own_or_its_label(project):
    project.import_data(sheets=[{"sample": list("abc"), "label": ["x", "x", ""], "Claim": ["y", "", ""]}])
    assert [project.samples.claim_of(name) for name in "abcd"] == ["y", "x", None, None]
    assert project.samples.fact_names() == ["label"]


def test_a_lab_value_confirms_a_check_for_that_target_alone(inspector, project):
    inspector.check("c", "unknown")
    sheet = {"sample": ["c"], "label": ["a"], "origin": ["north"], "class": ["1"], "fat": ["3.1"]}
    assert project.import_data(sheets=[sheet]).unconfirmed == ["c"]
    (table,) = project.tables("known")
    assert not {"label", "origin", "class"} & set(table.columns)
    assert (labels(project, "fat"), labels(project, "claim")) == ({"c": "3.1"}, {"c": "a"})


def test_confirming_one_carton_of_a_barcode_labels_no_other(inspector, project):
    inspector.check("code")
    inspector.check("code", "unknown")
    project.samples.correct("code", "fat", "3.5")
    project.checks.confirm({1: "a"})
    assert labels(project) == {"code (check 1)": "a"}
    project.checks.confirm({2: "a"})
    assert labels(project) == {"code": "a"}
    project.checks.confirm({1: "", 2: ""})
    assert labels(project) == {}


def test_a_check_takes_nothing_from_a_study_of_the_same_id(inspector, project):
    inspector.scans("s", "study")
    project.import_data(sheets=[{"sample": ["s"], "label": ["a"], "fat": ["3.1"]}])
    inspector.check("s", "unknown")
    assert project.tables()[0].columns["sample"] == ["s", "s", "s (check 1)", "s (check 1)"]
    assert (labels(project), labels(project, "fat")) == ({"s": "a"}, {"s": "3.1"})


def test_relabelling_a_sample_withdraws_what_was_confirmed(inspector, project):
    inspector.check("c")
    project.checks.confirm({1: "a"})
    project.samples.correct("c", "label", "a")
    assert labels(project) == {"c": "a"}
    project.samples.correct("c", "label", "b")
    assert labels(project) == {}
    assert [(fact.name, fact.value) for fact in project.samples.history("c")][2:] == [
        ("label of check 1", "a"),
        ("label of check 1", ""),
    ]


def test_confirm_takes_a_failed_check_only_with_its_true_label(nirfield, inspector, project):
    for sample, status in (("good", "ok"), ("watered", "unknown"), ("code", "ok"), ("code", "ok")):
        inspector.check(sample, status)
    assert "--label" in nirfield("confirm", "good", "watered", code=1).stderr
    assert "3 (ok), 4 (ok)" in nirfield("confirm", "code", code=1).stderr
    assert "no check 9" in nirfield("confirm", "--check", 9, code=1).stderr
    assert labels(project) == {}
    nirfield("confirm", "good", "--check", 4)
    nirfield("confirm", "watered", "--label", "water")
    assert labels(project) == {"good": "a", "watered": "water", "code (check 4)": "a"}
    nirfield("confirm", "watered", "--withdraw")
    assert [line.split()[1] for line in nirfield("confirm").stdout.splitlines()] == ["2", "3"]
