from typing import NamedTuple


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def percent(share: float) -> str:
    return f"{100 * share:.1f} %"
