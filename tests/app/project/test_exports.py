import csv
import json
import re
from datetime import date
from pathlib import Path

import pytest

from nirfield.errors import NirfieldError
from nirfield.exporting import wide_rows
from nirfield.project import StoredResult
from nirfield.project.filters import parse_days


@pytest.fixture
def exported(nirfield, inspector, inspector_of):
    inspector.project.checks.change_notes(place="Depot")
    inspector.check("good", fat="ok")
    first = inspector.check("close", "inconclusive", fat="ok")
    inspector.check("close", fat="ok", first_portion=first)
    inspector_of("nirfield.db", "Bob").check("thin", fat="out_of_spec", override="no spare", alarm="Drift.")

    def rows(*options):
        nirfield("export", "-o", "out.json", "--force", *options)
        return json.loads(Path("out.json").read_bytes())

    return rows


def test_a_wide_row_has_every_target_and_the_lab_values_that_came_later(exported, project):
    project.import_data(sheets=[{"sample": ["thin"], "Fat": ["2.9"]}])
    good, close, thin = exported("--wide")
    assert (close["check"], close["first_portion"], good["fat_lab"]) == (3, 2, None)
    assert (
        thin.items()
        >= {
            "status": "out_of_spec",
            "reason": "Why fat.",
            "label": "a",
            "label_status": "ok",
            "fat": 3.5,
            "fat_low": 3.4,
            "fat_lab": 2.9,
            "place": "Depot",
            "override": "no spare",
            "alarm": "Drift.",
        }.items()
    )
    assert [row["lab_value"] for row in exported("--sample", "thin")] == [None, 2.9]


@pytest.mark.parametrize(
    ("options", "checks"),
    [
        ([], [1, 2, 3, 4]),
        (["--date", "today"], [1, 2, 3, 4]),
        (["--date", "2001-01-01:", "--latest"], [1, 3, 4]),
        (["--operator", "bob"], [4]),
        (["--failures"], [4]),
    ],
)
def test_filters(exported, options, checks):
    assert [row["check"] for row in exported(*options)] == sorted(checks * 2)


def test_a_filter_is_used_or_refused(nirfield, exported):
    assert (
        "no check for: to 2001" in nirfield("export", "-o", "a.html", "--date", ":2001-01-01", code=1).stderr
    )
    assert "--results" in nirfield("export", "-o", "a.csv", "--failures", code=2).stderr
    assert not list(Path().glob("*a.*"))


def test_wide_results_never_come_back_as_lab_values(nirfield, exported):
    nirfield("export", "-o", "lims.csv", "--wide")
    assert next(csv.DictReader(Path("lims.csv").read_text().splitlines()))["fat"] == "3.5"
    assert "a model's answers" in nirfield("import", "lims.csv", code=1).stderr


def test_a_target_never_takes_another_columns_name(inspector):
    check = inspector.check("c", fat="out_of_spec")
    check.answers[0]["target"] = "status"
    (row,) = wide_rows([StoredResult(check, check.answers[0])])
    assert (row["status"], row["status_result"]) == ("out_of_spec", "a")


def test_days():
    today = date(2027, 3, 1)
    assert parse_days("Yesterday", today) == (date(2027, 2, 28),) * 2
    assert parse_days("2027-02-01:today", today) == (date(2027, 2, 1), today)
    for wrong in ("1/2/2027", "2027-02-30", "today:yesterday"):
        with pytest.raises(NirfieldError):
            parse_days(wrong, today)


def test_the_report_counts_each_standing_verdict_once_and_says_what_an_auditor_asks(
    nirfield, exported, project
):
    project.samples.correct("thin", "fat", "2.9")
    nirfield("export", "-o", "day.html", "--date", "today")
    text = " ".join(re.sub("<[^>]*>", " ", Path("day.html").read_text("utf-8")).split())
    for wanted in (
        "GENUINE 2 FAIL 1 Not counted: 1 inconclusive first portion",
        "superseded by a further portion, check 3",
        "label a Why label. GENUINE fat 3.50 % (95 %: 3.40 to 3.60) lab: 2.9 % Why fat. FAIL",
        "overridden for check 4 : no spare",
        "under an alarm for check 4 : Drift.",
        "had not been checked that day",
        "Checked by op Checked by Bob Reviewed by",
    ):
        assert wanted in text
