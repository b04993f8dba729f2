from textual.widgets import Static

from nirfield.tui.style import plain


class AlarmLine(Static):
    """Takes no room until the model is out of control."""

    def show(self, alarm: str) -> None:
        if alarm or self.display:
            self.update(plain(f"ALARM (F8): {alarm}"))
            self.display = bool(alarm)
