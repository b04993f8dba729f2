"""Checks, predictions and spectra, written to files for people and for other programs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, BinaryIO

from nirfield.errors import NirfieldError
from nirfield.project import CheckFilter, Project, StoredCheck, StoredResult
from nirfield.project.check_records import Row
from nirfield.text import counted
from nirfield.wording.verdicts import by_sample
from nirfield_drivers.formats import write_rows, write_spectra
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.results import Result, overall

REPORT_SUFFIXES = (".html", ".htm")


def write_checks(
    project: Project, wanted: CheckFilter, file: BinaryIO, suffix: str, wide: bool = False
) -> str:
    """A report, or a table with a row for each result or, if `wide`, each check. Says what was written."""
    results = project.results.select(wanted)
    if not results:
        raise NirfieldError(f"{project.path} holds no check{f' for: {wanted}' if str(wanted) else ''}.")
    if suffix in REPORT_SUFFIXES:
        from nirfield.reports import checks_report

        file.write(checks_report(project, results, str(wanted)).encode())
        return counted(len({result.check.id for result in results}), "check")
    rows = wide_rows(results) if wide else [result.as_row() for result in results]
    write_rows(rows, file, suffix)
    return counted(len(rows), "check" if wide else "result")


def write_scans(
    project: Project,
    checks: bool,
    file: BinaryIO,
    suffix: str,
    progress: Callable[[int, int], None] | None = None,
) -> str:
    """Those of known samples or, with `checks` or if there are none, of checks. Says what was written."""
    known = [] if checks else project.tables("known")
    tables = known or project.tables("checks")
    if not tables:
        raise NirfieldError(f"{project.path} holds no {'field checks' if checks else 'spectra'} yet.")
    write_spectra(tables, file, suffix, progress)
    return f"{sum(map(len, tables))} spectra of {'known samples' if known else 'field checks'}"


def wide_rows(results: Sequence[StoredResult]) -> list[Row]:
    """One row a check, with columns for each target. A further portion stands in place of the first."""
    checks = {result.check.id: result.check for result in results}.values()
    standing = [check for check in checks if check.superseded_by is None]
    return _side_by_side([(*_ends(check), _answers(check)) for check in standing])


def prediction_rows(results: Iterable[Result], model: Model) -> list[Row]:
    """One row a sample, in the columns of `wide_rows`."""
    parts = []
    for own in by_sample(results):
        status, claim = overall(own).status, next((result.claim for result in own if result.claim), None)
        first: Row = {"sample": own[0].sample, "status": status, "claim": claim}
        last: Row = {
            "reason": " ".join(dict.fromkeys(result.reason for result in own if result.status == status)),
            "simulated": "yes" if own[0].simulated else "no",
            "model": model.name,
            "model_checksum": model.checksum,
        }
        parts.append((first, last, {result.target: _cells(result.as_json()) for result in own}))
    return _side_by_side(parts)


def _side_by_side(parts: Sequence[tuple[Row, Row, dict[str, Row]]]) -> list[Row]:
    """A part is a row's first and last columns, and each target's cells by the end of their heading."""
    middles = []
    for first, last, targets in parts:
        middle: Row = {}
        for name, cells in targets.items():
            while any(name + suffix in taken for suffix in cells for taken in (first, middle, last)):
                name += "_result"
            middle |= {name + suffix: cell for suffix, cell in cells.items()}
        middles.append(middle)
    blank: Row = dict.fromkeys(name for middle in middles for name in middle)
    return [first | blank | middle | last for middle, (first, last, _) in zip(middles, parts, strict=True)]


def _ends(check: StoredCheck) -> tuple[Row, Row]:
    """The columns before and after those of the targets."""
    reasons = [answer["reason"] for answer in check.answers if answer["status"] == check.status]
    last = {"reason": " ".join(dict.fromkeys(reasons)), **check.origin(), **check.circumstances()}
    del last["superseded_by"]
    return {"sample": check.sample, "status": check.status, "claim": check.claim}, last


def _answers(check: StoredCheck) -> dict[str, Row]:
    return {
        result.target: _cells(result.answer)
        | (
            {"_lab": result.lab_value}
            if "value" in result.answer
            else {"_confirmed": check.confirmed.get(result.target)}
        )
        for result in check.results
    }


def _cells(answer: Mapping[str, Any]) -> Row:
    if "value" not in answer:
        return {"": answer["label"], "_status": answer["status"], "_adulterant": answer.get("adulterant")}
    return {
        "": answer["value"],
        **{f"_{field}": answer[field] for field in ("low", "high", "unit", "status")},
    }
