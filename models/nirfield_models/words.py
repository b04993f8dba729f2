"""Small helpers for messages."""

from collections.abc import Iterable


def some_of(names: Iterable[str], most: int = 5) -> str:
    """A list for a message, cut short if it is long."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."
