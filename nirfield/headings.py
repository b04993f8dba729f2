"""The columns that say something of a sample's circumstances, however a lab heads them."""

import re

#: What a sample is grouped by or said to be, and no lab value.
GROUP_COLUMNS = ("set", "claim", "lot", "batch", "day")

_NUMBER_OF = r"(?:no|nr|num|number|id|code)?"
_OF_SCAN = r"(?:scan|measurement|analysis)?"
_ROLES = {
    "batch": f"batch{_NUMBER_OF}",
    "lot": f"lot{_NUMBER_OF}",
    "day": f"day{_NUMBER_OF}|{_OF_SCAN}date",
    "time": f"{_OF_SCAN}(?:date)?time(?:stamp|aswritten)?",
}


def role(heading: str) -> str:
    """`batch` for `Batch No.`, `day` for `Scan date`, and so on. Any other heading, in lower case."""
    letters = re.sub(r"[\W_]", "", heading.casefold())
    return next((name for name, spelt in _ROLES.items() if re.fullmatch(spelt, letters)), heading.casefold())
