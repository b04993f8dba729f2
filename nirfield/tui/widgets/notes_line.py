from rich.text import Text
from textual.widgets import Static

from nirfield.project import Notes
from nirfield.tui.style import FAINT, plain


class NotesLine(Static):
    """The place, lot and comment that the next check is stored with."""

    notes = Notes()

    def show(self, notes: Notes) -> None:
        self.notes = notes
        self.update(
            plain(str(notes), "bold") if notes else Text("Ctrl+T: place, lot, comment", FAINT), layout=False
        )
