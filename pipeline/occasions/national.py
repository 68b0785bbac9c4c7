"""A country's holidays from the `holidays` library, as occasions with stable slugs.

The library lists days off. An occasion is the feast behind them: once, on its own day.
"""

import re
from collections import Counter
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter
from slugify import slugify

from pipeline.occasions.rhythms import MONTHS

# Closing days of institutions, which repeat the feasts under other names.
_SKIPPED_CATEGORIES = {"armed_forces", "bank", "government", "half_day", "school"}
# Days off beside a feast, and days that are no feast.
_NO_OCCASION = re.compile(
    r"\bday (after|before|following|preceding)|weekday after|election day|squeeze day"
    r"|(second|third|fourth|seventh) day|^(new year('s)?|national) holiday"
    r"|(christmas|new year's|pentecost|saints') eve|christmas holiday",
    re.IGNORECASE,
)
_QUALIFIER = re.compile(r" \(.*\)|(?<!Bank) [Hh]olidays?(?= \(|$)")
_EASTER_DAYS = re.compile(r"easter|(holy|black) saturday", re.IGNORECASE)
# A year in which the two Easters are four weeks apart, so that they can be told from each other.
_SPLIT_YEAR = 2021
# Days of one feast are never further apart, and a lunar feast returns only after 354.
_LONGEST_GAP = timedelta(days=7)

# Feasts that countries have in common: the name, and what else the library calls them.
_SHARED = {
    "All Saints' Day": "",
    "Ascension Day": ".*ascension of jesus.*",
    "Boxing Day": "",
    "Carnival": "carnival.*|fat tuesday|shrove monday|monday before ash wednesday",
    "Christmas": ".*christmas.*",
    "Diwali": "",
    "Eid al-Adha": "",
    "Eid al-Fitr": "",
    "Epiphany": "three kings day",
    "Father's Day": "",
    "Good Friday": "catholic good friday",
    "Halloween": "",
    "Holi": "",
    "Lunar New Year": "(chinese|korean) new year('s day)?|chinese spring festival",
    "Midsummer": "midsummer (day|eve)",
    "Mother's Day": "",
    "New Year's Day": "international new year day|universal fraternization day",
    "New Year's Eve": "last day of the year",
    "Nowruz": "(international )?no[wo]ruz( day)?",
    "Pentecost": "pentecost monday|solemnity of pentecost",
    "Saint Patrick's Day": "",
    "Thanksgiving": "thanksgiving day",
    "Valentine's Day": "",
}
_ORTHODOX_CHRISTMAS = "Orthodox Christmas"
_ORTHODOX_EASTER = "Orthodox Easter"


class Feast(NamedTuple):
    """A holiday in one year, on its first day."""

    slug: str
    name: str
    day: date


def slug_of(name: str) -> str:
    return slugify(name.replace("'", ""), max_length=60, word_boundary=True, save_order=True)


SHARED_SLUGS = frozenset(map(slug_of, [*_SHARED, "Easter", _ORTHODOX_CHRISTMAS, _ORTHODOX_EASTER]))


def holidays_of(region: str, year: int) -> list[Feast]:
    """Each feast that starts in that year, Easter included."""
    rules = _easter_rules(region)
    easters = [Feast(slug_of(name), name, easter(year, rule)) for name, rule in rules.items()]
    fixed = {(slug, day.month, day.day) for slug, _, day in _feasts(region, year - 1)}
    feasts = _feasts(region, year)
    uses = Counter(slug for slug, _, day in feasts if (slug, day.month, day.day) in fixed)
    # Two fixed feasts of one name, such as Hungary's national days, differ by their month.
    return easters + [
        Feast(f"{slug}-{MONTHS[day.month - 1]}" if uses[slug] > 1 else slug, name, day)
        for slug, name, day in feasts
    ]


def _feasts(region: str, year: int) -> list[Feast]:
    found = []
    last_seen: dict[str, date] = {}
    # The year before tells whether a feast in early January began in December.
    for day, listed in _days_off(region, year - 1) + _days_off(region, year):
        if _NO_OCCASION.search(listed) or _EASTER_DAYS.search(listed):
            continue
        slug, name = _identity(region, _QUALIFIER.sub("", listed), day)
        if day.year == year and day - last_seen.get(slug, date.min) > _LONGEST_GAP:
            found.append(Feast(slug, name, day))
        last_seen[slug] = day
    return found


def _identity(region: str, name: str, day: date) -> tuple[str, str]:
    """Any other slug starts with the region: one country's Independence Day is not another's."""
    for shared, aliases in _SHARED.items():
        if name == shared or re.fullmatch(aliases, name, re.IGNORECASE):
            name = _ORTHODOX_CHRISTMAS if shared == "Christmas" and day.month == 1 else shared
            return slug_of(name), name
    return f"{region.lower()}-{slug_of(name)}", name


def _easter_rules(region: str) -> dict[str, int]:
    """The rule for the region's Easter, and for a second one where it keeps both."""
    days = _days_off(region, _SPLIT_YEAR)
    eastertide = [day for day, name in days if re.search("Easter|Good Friday", name)]
    is_western, is_orthodox = (
        any(abs(day - easter(_SPLIT_YEAR, rule)) <= _LONGEST_GAP for day in eastertide)
        for rule in (EASTER_WESTERN, EASTER_ORTHODOX)
    )
    is_orthodox |= any("Christmas" in name and (day.month, day.day) == (1, 7) for day, name in days)
    if is_western and is_orthodox:
        return {"Easter": EASTER_WESTERN, _ORTHODOX_EASTER: EASTER_ORTHODOX}
    return {"Easter": EASTER_ORTHODOX if is_orthodox else EASTER_WESTERN}


@cache
def _days_off(region: str, year: int) -> list[tuple[date, str]]:
    """The library's days in order, in English whatever the locale, each on its true date."""
    import holidays

    if region not in holidays.list_supported_countries():
        return []
    categories = set(holidays.country_holidays(region).supported_categories) - _SKIPPED_CATEGORIES
    days = holidays.country_holidays(
        region, observed=False, language="en_US", categories=tuple(sorted(categories))
    )
    # Special holidays are one-offs and swapped working days. A look-up then fills in the year.
    days.has_special_holidays = False
    days.get(date(year, 1, 1))
    return sorted((day, name) for day in days for name in days.get_list(day))
