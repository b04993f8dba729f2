from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rich.align import Align
from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.text import Text
from textual.widget import Widget

from nirfield.tui.style import BAD, DOUBT, FAINT, GOOD, plain
from nirfield.tui.widgets.big_letters import big_letters
from nirfield.tui.widgets.ledger import in_columns

Tone = Literal["quiet", "asking", "good", "bad", "doubt"]

COLOURS = {"good": GOOD, "bad": BAD, "doubt": DOUBT}

#: The lines that a short screen, and a tall one, keep for everything but the card.
_AROUND = {False: 8, True: 18}


@dataclass(frozen=True, kw_only=True)
class Card:
    title: str = ""
    tone: Tone = "quiet"
    #: In large letters, as is the `name` beside or below it.
    headline: str = ""
    name: str = ""
    #: A table, of which the last rows give way on a small screen.
    rows: tuple[tuple[Text, ...], ...] = ()
    #: Each is centred, and as a block if it has a `justify` of its own.
    lines: tuple[Text, ...] = ()
    #: Short items, set side by side.
    details: tuple[str, ...] = ()
    footnote: str = ""


class Board(Widget):
    """Shows one card: what to do next, or the verdict. So no verdict is ever seen beside a new sample."""

    def __init__(self) -> None:
        super().__init__(classes="quiet")
        self.card = Card()

    def show(self, card: Card) -> None:
        if card == self.card:
            return
        if card.tone != self.card.tone:
            self.set_classes(card.tone)
        self.card = card
        self.border_title, self.border_subtitle = plain(card.title), plain(card.footnote)
        self.refresh(layout=True)

    def render(self) -> RenderableType:
        card, (width, height), tall = self.card, self.screen.size, self.screen.has_class("-tall")
        width -= 4
        room = height - _AROUND[tall] - sum(len(line.wrap(self.app.console, width)) for line in card.lines)
        headline = _headline(card, width, room - len(card.rows), tall) if card.headline else []
        parts: list[RenderableType] = [*map(Align.center, headline), *[Text()] * (tall and bool(headline))]
        if card.rows:
            parts.append(Align.center(_table(card.rows, width, max(room - len(headline), 2))))
        parts += [
            Align.center(line) if line.justify else Text.assemble(line, justify="center")
            for line in card.lines
        ]
        if card.details:
            parts.append(Align.center(Columns(map(plain, card.details), padding=(0, 3))))
        return Group(*parts)


def _headline(card: Card, width: int, height: int, tall: bool) -> list[Text]:
    """The largest that fits. A name that has no large letters, or too many, is set off as a banner."""
    style, name = f"bold {COLOURS[card.tone]}", card.name.upper().replace("_", " ")
    for large in dict.fromkeys((tall, False)):
        for words in ([f"{card.headline}  {name}".rstrip()], [card.headline, name]):
            blocks = [big_letters(each, width, large) for each in words]
            lines = [line for block in blocks for line in [*[" "] * large, *block]][large:]
            if all(len(block) == (5 if large else 3) for block in blocks) and len(lines) <= height:
                return [Text(line, style, no_wrap=True) for line in lines]
    if len(letters := big_letters(card.headline, width, False)) > 1 and height > len(letters):
        banner = [plain(f"  {card.name}  ", f"{style} reverse")] * bool(name)
        return [*(Text(line, style, no_wrap=True) for line in letters), *banner]
    return [plain(f"  {card.headline}  {card.name}".rstrip() + "  ", f"{style} reverse")]


def _table(rows: Sequence[Sequence[Text]], width: int, height: int) -> Text:
    shown = rows if len(rows) <= height else rows[: height - 1]
    more = [Text(f"and {len(rows) - len(shown)} more, on F7", FAINT)] * (len(shown) < len(rows))
    return Text("\n", no_wrap=True).join([*in_columns(shown, width), *more])
