"""Which of a project's labels is the genuine product, and which are samples of an adulterant."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nirfield.errors import NirfieldError
from nirfield.tui.dialogs.grid import YES, Grid

_NOTE = (
    "Measure an adulterant on F3 under a label of its own, pure or mixed in at one level a label. Name it "
    "here, with that level. One genuine label makes a one-class model, and none a model of every class."
)


class Roles(NamedTuple):
    genuine: str = ""
    #: By label: the adulterant's name, and its level in per cent as typed.
    adulterants: Mapping[str, tuple[str, str]] = {}


def roles_dialog(labels: Sequence[str], current: Roles) -> Grid[Roles]:
    def read(rows: list[list[str]]) -> Roles:
        given = dict(zip(labels, rows, strict=True))
        genuine = [label for label, row in given.items() if row[0] == YES]
        adulterants = {label: (name, level) for label, (_, name, level) in given.items() if name or level}
        if len(genuine) > 1 or adulterants.keys() & genuine:
            raise NirfieldError("At most one label is the genuine one, and it is no adulterant.")
        if nameless := [label for label, (name, _) in adulterants.items() if not name]:
            raise NirfieldError(f"'{nameless[0]}' has a level, but of no adulterant. Name one.")
        return Roles("".join(genuine), adulterants)

    rows: list[tuple[str, Sequence[str | bool]]] = [
        (label, [label == current.genuine, *current.adulterants.get(label, ("", ""))]) for label in labels
    ]
    return Grid("Genuine product and adulterants", _NOTE, ("Genuine", "Adulterant", "Level, %"), rows, read)
