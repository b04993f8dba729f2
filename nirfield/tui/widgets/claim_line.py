from rich.text import Text
from textual.widgets import Static

from nirfield.tui.style import DOUBT, FAINT, plain
from nirfield.wording.models import specification
from nirfield_models.frozen.model import Model


class ClaimLine(Static):
    """What the sample is held to."""

    model: Model | None = None
    #: As the user chose it. It is kept through a model that does not know it.
    wanted: str | None = None

    @property
    def claim(self) -> str | None:
        if self.model and self.wanted and (label := self.model.spelt(self.wanted)) in self.model.classes:
            return label
        return None

    def show(self, of_check: str | None) -> None:
        """`of_check` is the claim of the check on the screen, which may be its sample's own."""
        if (line := self._line(of_check)) != self.content:
            self.update(line, layout=False)

    def _line(self, of_check: str | None) -> Text:
        heads = self.model.heads if self.model else ()
        if of_check and of_check != self.claim:
            return plain(of_check, "bold") + Text("  this sample's own, as listed", FAINT)
        classes = self.model.classes if self.model else ()
        if len(classes) == 1:
            return plain(classes[0], "bold") + Text("  the model's one class", FAINT)
        if classes:
            why = f", since this model does not know {self.wanted}" if self.wanted and not self.claim else ""
            claim = plain(self.claim or "none: only identify", "bold")
            return Text.assemble(claim, plain(why, DOUBT), ("  ↑ ↓ to change", FAINT))
        limits = "; ".join(f"{head.target} {own}" for head in heads if (own := specification(head)))
        return plain(f"{limits}, by the model's specification") if limits else Text("none", FAINT)
