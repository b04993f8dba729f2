import numpy as np
import pytest

from nirfield.errors import Contradiction, IdsInUse
from nirfield.project import Project, ProjectError
from nirfield_drivers.table import SpectraTable


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "p.db", create=True, operator="op") as project:
        yield project


def table(samples, seed=0, **columns):
    values = np.random.default_rng(seed).random((len(samples), 4))
    return SpectraTable(
        axis=np.arange(4.0), values=values, columns={"sample": list(samples), **columns}, unit="nm"
    )


def test_an_imported_table_comes_back_unchanged(project):
    given = table(
        ["007", "007", "=1+1"],
        replicate=["1", "2", "5"],
        label=["Süd", "Süd", ""],
        lamp=["1", "2", "1"],
        mode=["4mm"] * 3,
        simulated=["", "", "yes"],
    )
    given.values[0, 1] = np.nan
    project.import_data([given])
    (back,) = project.tables()
    assert back.columns == given.columns
    assert (back.unit, back.quantity) == ("nm", None)
    np.testing.assert_array_equal(back.values, given.values)


def test_importing_twice_adds_nothing_but_equal_replicates_are_all_kept(project):
    given = table("aaab", label=list("xxxy"))
    given.values[1:3] = given.values[0]
    first, second = project.import_data([given, given]), project.import_data([given])
    assert (first.scans, first.repeats, second.scans, second.values) == (4, 4, 0, 0)
    assert project.tables()[0].columns["replicate"] == ["1", "2", "3", "1"]


def test_a_spectrum_under_two_ids_is_reported_across_imports(project):
    project.import_data([table("ab")])
    assert project.import_data([table("cb")]).identical == [["a", "c"]]


def test_a_contradiction_imports_nothing_unless_it_is_meant(project):
    project.import_data([table("a", label=["x"])])
    later = table("ba", seed=1, label=["y", "y"], mode=["4mm"] * 2)
    with pytest.raises(Contradiction, match="label of 'a' is 'x', not 'y'"):
        project.import_data([later])
    assert (project.scans.count(), project.samples.count()) == (1, 1)
    project.import_data([later], overwrite=True)
    assert [fact.value for fact in project.samples.history("a")] == ["x", "y"]


def test_one_id_with_two_labels_is_refused(project):
    with pytest.raises(ProjectError, match="'a' has both 'x' and 'y'"):
        project.import_data([table("aa", label=["x", "y"])])


def test_a_correction_survives_importing_the_old_file_again(project):
    given = table("a", label=["x"])
    project.import_data([given])
    project.samples.correct("a", "label", "y", "mislabelled")
    project.import_data([given])
    assert project.tables()[0].columns["label"] == ["y"]
    assert [(f.value, f.operator) for f in project.samples.history("a")] == [("x", "op"), ("y", "op")]


def test_late_lab_values_join_by_id_and_the_rest_are_listed(project):
    project.import_data([table(["007", "8"], fat=["", "3.50"])])
    outcome = project.import_data(sheets=[{"sample": ["007", "7", "8"], "Fat": ["1.5", "9", "3.5"]}])
    assert (outcome.values, outcome.unmatched, project.samples.listed()) == (1, ["7"], {})
    assert project.tables()[0].columns["fat"] == ["1.5", "3.50"]


def test_a_sheet_without_lab_values_extends_the_sample_list(project):
    project.import_data([table("a")], [{"sample": ["c", "b"], "label": ["1", "2"]}])
    assert project.import_data(sheets=[{"sample": ["b", "d"], "fat": ["1", "2"]}], as_list=True).listed == 1
    assert list(project.samples.listed().items()) == [("c", "1"), ("b", "2"), ("d", "")]


def test_an_excluded_scan_is_kept_but_not_used(project):
    project.import_data([table("aab")])
    project.scans.exclude(2, "bubble")
    assert [scan.exclusion for scan in project.scans.of_sample("a")] == [None, "bubble"]
    assert (len(project.tables()[0]), project.samples.get("a").excluded) == (2, 1)
    project.scans.restore(2)
    assert len(project.tables()[0]) == 3


def test_search_takes_text_as_it_is_in_any_case(project):
    project.import_data([table(["Süd 3", "50%", "b_1"], label=["", "", "SÜDWEST"])])
    assert [sample.name for sample in project.samples.search("süd")] == ["b_1", "Süd 3"]
    assert [sample.name for sample in project.samples.search("%")] == ["50%"]


@pytest.mark.parametrize("name", [" ", "x" * 201, "\udcff"])
def test_an_unusable_id_is_our_error(project, name):
    with pytest.raises(ProjectError):
        project.import_data([table([name])])


def test_letter_case_makes_no_second_column_and_no_contradiction(project):
    project.import_data([table("a", label=["arden"], fat=["1"])])
    assert project.import_data(sheets=[{"sample": ["a"], "label": ["Arden"]}]).values == 0
    assert project.samples.agreed_label("a", "ARDEN") == "arden"
    project.samples.correct("a", "Label", "corran")
    project.samples.correct("a", "FAT", "2")
    assert project.samples.get("a").facts == {"label": "corran", "fat": "2"}


@pytest.mark.parametrize("typed", ["3,5", "3.5 %", "high"])
def test_a_lab_value_stays_a_number(project, typed):
    project.import_data([table("ab", fat=["1", "2"], lot=["7", "7b"])])
    with pytest.raises(ProjectError, match="not a number"):
        project.samples.correct("a", "fat", typed)
    project.samples.correct("a", "lot", typed)
    assert project.samples.get("a").facts == {"fat": "1", "lot": typed}


@pytest.mark.parametrize(("same_id", "ids"), [("replicates", ["a", "a"]), ("separate", ["a", "a (2)"])])
def test_new_scans_under_an_id_in_use_wait_for_an_answer(project, same_id, ids):
    monday, tuesday = table("a"), table("a", seed=1)
    with pytest.raises(IdsInUse):
        project.import_data([monday, tuesday])
    project.import_data([monday])
    with pytest.raises(IdsInUse, match="other scans of a,"):
        project.import_data([tuesday])
    project.import_data([tuesday], same_id=same_id)
    assert project.import_data([monday, tuesday]).repeats == 2
    assert project.tables()[0].columns["sample"] == ids


@pytest.mark.parametrize(
    "more",
    [
        table("aa"),
        table("a", 1, replicate=["2"]),
        table("a", 1, mode=["4mm"]),
        table("a", 1, instrument=["B"]),
    ],
)
def test_scans_that_evidently_belong_to_a_sample_join_it(project, more):
    project.import_data([table("a")])
    assert project.import_data([more]).scans == 1


def test_a_dry_run_has_the_same_outcome_and_stores_nothing(project):
    given = [table("ab", label=["x", "y"], simulated=["no", "yes"])]
    preview = project.import_data(given, dry_run=True)
    assert project.samples.count() == 0
    assert project.import_data(given) == preview
    assert project.tables()[0].columns["simulated"] == ["", "yes"]


def test_spectra_never_pass_for_lab_values(project):
    with pytest.raises(ProjectError, match="holds spectra"):
        project.import_data(sheets=[{"sample": ["a"], **{str(nm): ["0.1"] for nm in range(1100, 1120, 2)}}])
