"""The kinds of answer."""

from typing import Literal

Kind = Literal["class", "quantity"]
