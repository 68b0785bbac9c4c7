"""The day in a file's name."""

import re
from datetime import date

_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)")


def day_in(name: str) -> date | None:
    """The day that a file's name gives, as `2024-12-25` or `20241225`, if it gives just one."""
    days = {(int(year), int(month), int(day)) for year, _, month, day in _DAY.findall(name)}
    if len(days) != 1:
        return None
    try:
        return date(*days.pop())
    except ValueError:
        return None
