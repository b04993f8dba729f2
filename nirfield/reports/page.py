"""What a report is made of, and its way into HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from nirfield.text import printable
from nirfield.version import __version__
from nirfield.wording.models import Table

#: Controls, overrides of the writing direction, and what UTF-8 or XML cannot hold.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Key(NamedTuple):
    """One entry of a legend. Legends are HTML, where names of any length wrap and cover no data."""

    name: str
    colour: str
    symbol: str = "●"


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    #: A data URL.
    image: str
    legend: Sequence[Key]


class Confusion(NamedTuple):
    classes: Sequence[str]
    counts: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Section:
    """Its parts appear in this order. With `chose_the_model`, it and each of its charts say so."""

    title: str
    text: str = ""
    facts: Sequence[tuple[str, str]] = ()
    confusion: Confusion | None = None
    charts: Sequence[Chart] = ()
    tables: Sequence[Table] = ()
    chose_the_model: bool = False


def visible(text: str) -> str:
    return _UNSHOWABLE.sub(lambda match: printable(match[0]), text)


def first_rows(table: Table, most: int) -> Table:
    if len(table.rows) <= most:
        return table
    return Table(f"{table.title} (the first {most} of {len(table.rows)})", table.header, table.rows[:most])


def render(template: str, **content: object) -> str:
    page = _TEMPLATES.get_template(template)
    return page.render(version=__version__, written=datetime.now().astimezone(), **content)


def _shown(value: object) -> object:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_TEMPLATES = Environment(
    loader=PackageLoader("nirfield.reports"),
    autoescape=True,
    finalize=_shown,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
