"""The day in a file's name."""

import re
from datetime import date


def day_in(name: str) -> date | None:
    """The day that a file's name gives, as `2024-12-25` or `20241225`, if it gives just one."""
    days = set(re.findall(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)", name))
    if len(days) != 1:
        return None
    year, _, month, day = days.pop()
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None
