import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, get_args

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from nirfield.errors import USER_ERRORS
from nirfield.importing import additions, read_contents, remarks
from nirfield.project import Imported, Project
from nirfield.text import error_message, with_options
from nirfield.tui.dialogs.dialog import Dialog
from nirfield.tui.job import Job
from nirfield.tui.remedies import REMEDIES
from nirfield.tui.style import BAD, DOUBT, FAINT, paragraphs, plain
from nirfield.tui.widgets.field import Field
from nirfield.tui.widgets.row import Row
from nirfield.tui.widgets.selector import Selector
from nirfield_drivers.formats import ReadOptions, parse_axis, parse_renames
from nirfield_drivers.table import Quantity

#: Stores what was previewed.
Store = Callable[[], Imported]

_UNSET = "as read"
#: The field that sets each read option.
_FIELDS = {
    "axis": "Axis",
    "axis_unit": "Axis unit",
    "decimal": "Decimal",
    "layout": "Layout",
    "name_pattern": "Names",
    "quantity": "Quantity",
    "rename": "Rename",
    "sample_column": "Id column",
    "sample_sheet": "Id sheet",
    "sheet": "Sheet",
    "variable": "Sheet",
}
_MOST_IDS = 5


@dataclass(frozen=True)
class _Preview:
    settings: dict[str, str]
    store: Store


class ImportDialog(Dialog[Store]):
    """Shows what a file holds and what would be added. Enter stores only what is on show."""

    HINT = "Tab settings · ← → change · Enter import · Esc back"
    AUTO_FOCUS = "#preview"

    def __init__(self, project: Project, path: Path, as_list: bool) -> None:
        super().__init__(f"Import {path}")
        self._project, self._path, self._as_list = project, path, as_list
        self._shown = Static()
        self._preview: _Preview | None = None
        self._job: Job | None = None

    def body(self) -> ComposeResult:
        yield VerticalScroll(self._shown, id="preview")
        yield Row(
            ("Same id", Selector("same_id", ["ask", "replicates", "separate"])),
            ("Values", Selector("values", ["keep", "replace"])),
            ("Table is", Selector("table", [_UNSET, "a list"], "a list" * self._as_list)),
        )
        yield Row(
            ("Id column", Field("sample_column")),
            ("Sheet", Field("sheet")),
            ("Mode", Field("mode", "", "none")),
        )
        yield Row(
            ("Layout", Selector("layout", [_UNSET, "rows", "columns"])),
            ("Decimal", Selector("decimal", [_UNSET, "point", "comma"])),
            ("Axis unit", Selector("axis_unit", [_UNSET, "nm", "cm-1", "um"])),
        )
        yield Row(
            ("Quantity", Selector("quantity", [_UNSET, *get_args(Quantity)])),
            ("Axis", Field("axis", "", "FIRST:LAST")),
        )
        yield Row(
            ("Id sheet", Field("sample_sheet", "", "a path")),
            ("Names", Field("name_pattern", "", "a pattern")),
            ("Rename", Field("rename", "", "OLD=NEW; ...")),
        )

    def on_mount(self) -> None:
        self._read()

    def on_unmount(self) -> None:
        if self._job:
            self._job.stop()

    def key_enter(self) -> None:
        if self.focused is self.query_one("#preview"):
            self.on_field_entered()

    def on_field_entered(self) -> None:
        if self._preview and self._preview.settings == self._settings():
            self.finish(self._preview.store)
        else:
            self._read()

    def _settings(self) -> dict[str, str]:
        inputs = [*self.query(Field), *self.query(Selector)]
        return {str(each.id): each.value.strip() for each in inputs if each.value.strip() not in ("", _UNSET)}

    def _read(self) -> None:
        self.on_unmount()
        self._preview, settings = None, self._settings()
        self._job = job = Job(self, lambda doing, share: self._shown.update(f"{doing}: {share:.0%}"))
        self._shown.update(Text("Reading …", FAINT))

        async def read() -> None:
            if found := await asyncio.to_thread(job.run, partial(self._try, settings)):
                lines, self._preview = found
                self._shown.update(Text("\n").join(lines))

        self.run_worker(read, exclusive=True)  # type: ignore[arg-type]

    def _try(self, settings: dict[str, str]) -> tuple[list[Text], _Preview | None]:
        """The import itself, undone at its end."""
        given: dict[str, Any] = dict(settings)
        choices = {
            "as_list": bool(given.pop("table", "")),
            "overwrite": given.pop("values") == "replace",
            "same_id": {"ask": None}.get(same_id := given.pop("same_id"), same_id),
        }
        source = "=".join(filter(None, [given.pop("mode", ""), str(self._path)]))
        if "sample_sheet" in given:
            given["sample_sheet"] = Path(given["sample_sheet"]).expanduser()
        understood: list[Text] = []
        try:
            given["axis"] = parse_axis(given["axis"]) if "axis" in given else None
            given["rename"] = parse_renames(given["rename"].split(";") if "rename" in given else [])
            contents = read_contents([source], ReadOptions(**given), samples=self._project.samples.names())
            understood = [
                *(plain(with_options(note, _FIELDS), DOUBT) for note in contents.notes),
                *map(plain, contents.describe()),
            ]
            store = partial(self._project.import_data, **vars(contents), **choices)
            outcome = store(dry_run=True)
        except USER_ERRORS as error:
            return [paragraphs(error_message(error, REMEDIES, _FIELDS), f"bold {BAD}"), *understood], None
        added = additions(outcome)
        verdict = plain(f"Enter adds {added}." if added else "Nothing here is new to the project.", "bold")
        remarked = [plain(line, DOUBT) for line in remarks(outcome, _MOST_IDS)]
        return [verdict, *remarked, *understood], _Preview(settings, store)
