"""A project's checks and spectra, written to files for people and for other programs."""

from collections.abc import Callable, Sequence
from typing import BinaryIO

from nirfield.errors import NirfieldError
from nirfield.project import CheckFilter, Project, StoredCheck, StoredResult
from nirfield.project.check_records import Row
from nirfield.text import counted
from nirfield_drivers.formats import write_rows, write_spectra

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
    ends = [_ends(check) for check in standing]
    answers = [_answers(check, {*first, *last}) for check, (first, last) in zip(standing, ends, strict=True)]
    blank: Row = dict.fromkeys(name for row in answers for name in row)
    return [first | blank | row | last for row, (first, last) in zip(answers, ends, strict=True)]


def _ends(check: StoredCheck) -> tuple[Row, Row]:
    """The columns before and after those of the targets."""
    reasons = [answer["reason"] for answer in check.answers if answer["status"] == check.status]
    last = {"reason": " ".join(dict.fromkeys(reasons)), **check.origin(), **check.circumstances()}
    del last["superseded_by"]
    return {"sample": check.sample, "status": check.status, "claim": check.claim}, last


def _answers(check: StoredCheck, taken: set[str]) -> Row:
    row: Row = {}
    for result in check.results:
        answer, name = result.answer, result.target
        if "value" in answer:
            cells = {f"_{field}": answer[field] for field in ("low", "high", "unit")}
            cells = {"": answer["value"], **cells, "_status": result.status, "_lab": result.lab_value}
        else:
            cells = {
                "": answer["label"],
                "_status": result.status,
                "_adulterant": answer.get("adulterant"),
                "_confirmed": check.confirmed.get(name),
            }
        while any(name + suffix in taken or name + suffix in row for suffix in cells):
            name += "_result"
        row |= {name + suffix: cell for suffix, cell in cells.items()}
    return row
