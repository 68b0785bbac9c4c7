"""The occasions of a region: widely kept days, the country's holidays, and the user's own."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date

from pipeline.errors import AlmanacError
from pipeline.occasions.national import SHARED_SLUGS, Feast, holidays_of, slug_of
from pipeline.occasions.rhythms import RHYTHMS
from pipeline.settings.occasions import Occasion

CHRISTMAS = "christmas"

# Kept in every region, whether or not they are days off there. So is Easter, which moves.
_WIDELY_KEPT = {
    "New Year's Day": (1, 1),
    "Valentine's Day": (2, 14),
    "Saint Patrick's Day": (3, 17),
    "Halloween": (10, 31),
    "Christmas": (12, 25),
    "New Year's Eve": (12, 31),
}
# Summers and Popp, section 3.1. They found that no other holiday's keywords are clean enough.
_KEYWORDS = {CHRISTMAS: ("christmas",)}
_REGIONAL_OR_DISCOVERED = re.compile(r"[a-z]{2}-.+|day-\d\d-\d\d")


@dataclass(frozen=True)
class Occurrence:
    """An occasion on one day in one region. A feast of several days occurs on its first."""

    slug: str
    name: str
    region: str
    day: date
    source: str = "calendar"
    keywords: tuple[str, ...] = ()

    @property
    def year(self) -> int:
        return self.day.year


def occurrences(region: str, years: Iterable[int], own: Mapping[str, Occasion]) -> list[Occurrence]:
    """Every occurrence in those years, by day and slug. `own` is `settings.occasions`."""
    _check_slugs(own)
    here = {slug: occasion for slug, occasion in own.items() if occasion.holds_in(region)}
    found = [occurrence for year in set(years) for occurrence in _in_year(region, year, here)]
    return sorted(found, key=lambda occurrence: (occurrence.day, occurrence.slug))


def keywords_of(slug: str, region: str, own: Mapping[str, Occasion]) -> tuple[str, ...]:
    """The text that marks the occasion's music in a title or an album."""
    occasion = own.get(slug)
    if occasion and occasion.holds_in(region) and occasion.keywords is not None:
        return occasion.keywords
    return _KEYWORDS.get(slug, ())


def is_enabled(slug: str, region: str, own: Mapping[str, Occasion]) -> bool:
    """False where the user turned it off, be it a holiday, a discovery or a rhythm."""
    return slug not in own or own[slug].enabled or not own[slug].holds_in(region)


def _in_year(region: str, year: int, own: Mapping[str, Occasion]) -> Iterator[Occurrence]:
    listed = _listed(region, year)
    names = {occurrence.slug: occurrence.name for occurrence in listed}
    dated = {slug: occasion for slug, occasion in own.items() if occasion.is_dated}
    added = [
        Occurrence(slug, names.get(slug, slug.replace("-", " ").capitalize()), region, day, "user")
        for slug, occasion in dated.items()
        for day in occasion.days_in(year)
    ]
    for occurrence in [*(found for found in listed if found.slug not in dated), *added]:
        slug = occurrence.slug
        if is_enabled(slug, region, own):
            name = own.get(slug, Occasion()).name or occurrence.name
            yield replace(occurrence, name=name, keywords=keywords_of(slug, region, own))


def _listed(region: str, year: int) -> list[Occurrence]:
    wide = [Feast(slug_of(name), name, date(year, *day)) for name, day in _WIDELY_KEPT.items()]
    slugs = {feast.slug for feast in wide}
    national = [feast for feast in holidays_of(region, year) if feast.slug not in slugs]
    return [Occurrence(slug, name, region, day) for slug, name, day in wide + national]


def _check_slugs(own: Mapping[str, Occasion]) -> None:
    """A section without dates changes an occasion that exists, so an unknown slug is a typo."""
    for slug, occasion in own.items():
        is_known = slug in SHARED_SLUGS or slug in RHYTHMS
        if not (occasion.is_dated or is_known or _REGIONAL_OR_DISCOVERED.fullmatch(slug)):
            raise AlmanacError(
                f"almanac.toml has [occasions.{slug}], which is not in the calendar. Correct "
                'the slug, or give it `day = "MM-DD"` or `dates` to make it your own occasion.'
            )
