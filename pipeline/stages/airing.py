"""The days on which each occasion is on air, in any year."""

from collections import defaultdict
from datetime import date
from itertools import groupby
from operator import itemgetter

from pipeline import resources
from pipeline.occasions import calendar
from pipeline.playlists import schedule
from pipeline.playlists.entries import Entry
from pipeline.settings.occasions import Occasion
from pipeline.store.release import Release


def own_settings(release: Release, occasion: str, region: str) -> Occasion:
    """What `almanac.toml` says about an occasion in a region, which may be nothing."""
    own = release.home.settings.occasions.get(occasion)
    return own if own and own.holds_in(region) else Occasion()


def airings(release: Release, region: str, years: range) -> list[Entry]:
    """The rows of `on_air` for the occurrences in those years."""
    known = release.records(resources.sql("playlists/aired"), region=region)
    listed = defaultdict(set)
    for each in calendar.occurrences(
        region, years if known else (), release.home.settings.occasions
    ):
        listed[each.slug].add(each.day)
    rows = []
    for slug, group in groupby(known, itemgetter("occasion")):
        occurrences = list(group)
        own = own_settings(release, slug, region)
        rows += [
            {"day": aired, "region": region, "occasion": slug, "year": day.year, "share": share}
            for day in sorted(listed[slug] | _unlisted_days(occurrences, years))
            for aired, share in schedule.shares(day, _shape(occurrences, day), own).items()
        ]
    # Where two occurrences of one occasion overlap, the larger share stands.
    rows.sort(key=itemgetter("day", "occasion", "share"))
    return list({(row["day"], row["occasion"]): row for row in rows}.values())


def _unlisted_days(occurrences: list[Entry], years: range) -> set[date]:
    """A discovery comes back on its date, unless the data has shown that it did not."""
    newest = occurrences[-1]
    if newest["source"] != "discovered":
        return set()
    if newest["is_recurring"] is False:
        return {
            each["day"] for each in occurrences if each["days_after"] and each["day"].year in years
        }
    yearly = Occasion(day=f"{newest['day']:%m-%d}")
    return {day for year in years for day in yearly.days_in(year)}


def _shape(occurrences: list[Entry], day: date) -> schedule.Shape:
    """The shape that was learned nearest to that day."""
    learned = [each for each in occurrences if each["days_after"]]
    if not learned:
        return schedule.UNLEARNED
    nearest = min(learned, key=lambda each: abs(each["day"] - day))
    return dict(zip(nearest["days_after"], nearest["weights"], strict=True))
