"""Reads playlists for people. Only a recipe or an order needs more than the small tables."""

from itertools import groupby
from operator import itemgetter

import msgspec

from pipeline.errors import AlmanacError
from pipeline.playlists.entries import FIT_TO_PLAY, Entry, numbered
from pipeline.playlists.exports import Listing
from pipeline.playlists.selection import fit_to_air, spaced
from pipeline.settings.playlists import Playlists
from pipeline.stages.programming.choices import find_playlist
from pipeline.store.release import Release
from pipeline.store.tables.playlists import PLAYLISTS

TRACK_COLUMNS = ("album", "duration_ms", "path", "isrc", "mbid", "spotify_uri")
COLUMNS = (*(column.name for column in PLAYLISTS.columns), *TRACK_COLUMNS)
_KEY = itemgetter("occasion", "region", "year")


def rules_with(release: Release, size: int | None, minutes: int | None) -> Playlists:
    """The home's rules, with the size or the running time that the user asked for."""
    rules = release.home.settings.playlists
    if size and minutes:
        raise AlmanacError("Give either a size or a running time, not both.")
    if size or minutes:
        return msgspec.structs.replace(rules, size=size or rules.size, minutes=minutes)
    return rules


def published_lists(release: Release) -> dict[tuple[str, str, int], Listing]:
    """Every published playlist by occasion, region and year, the oldest year first."""
    occurrences = {_KEY(row): row for row in release.records("from occasions")}
    sql = "from candidates where position is not null order by occasion, region, year, position"
    lists = groupby(release.records(sql), _KEY)
    return {key: _listing(occurrences[key], list(entries)) for key, entries in lists}


def candidates_of(release: Release, occurrence: Entry) -> dict[int, list[Entry]]:
    """The candidates of an occasion in a region, by year and best first."""
    sql = "from candidates where occasion = $occasion and region = $region order by year, priority"
    rows = release.records(sql, occasion=occurrence["occasion"], region=occurrence["region"])
    return {year: list(group) for year, group in groupby(rows, itemgetter("year"))}


def fit_to_play(candidates: list[Entry]) -> list[Entry]:
    return [entry for entry in candidates if entry["verdict"] in FIT_TO_PLAY]


def in_year(occurrences: list[Entry], year: int | None) -> Entry:
    """The occurrence of that year; given none, the newest that has a playlist."""
    found = [each for each in occurrences if year in (None, each["year"])]
    if not found:
        years = ", ".join(sorted({str(each["year"]) for each in occurrences}))
        raise AlmanacError(f"{_place(occurrences[0])} has no {year} here. Its years: {years}.")
    # With no playlist, the year that has evidence has the better explanation.
    return max(found, key=itemgetter("has_playlist", "has_candidates", "day"))


def read_playlist(
    release: Release,
    occasion: str,
    region: str | None = None,
    year: int | None = None,
    *,
    size: int | None = None,
    minutes: int | None = None,
    recipe: str | None = None,
    order: str | None = None,
) -> Listing:
    """The published playlist, or another from the same candidates. Raises if there is none."""
    occurrences = find_playlist(release, occasion, region)
    occurrence = in_year(occurrences, year)
    if not occurrence["has_playlist"]:
        raise AlmanacError(_why_none(occurrence, occurrences))
    rules = rules_with(release, size, minutes)
    if size or minutes or recipe:
        candidates = fit_to_play(candidates_of(release, occurrence)[occurrence["year"]])
        entries = fit_to_air(
            _matching(release, recipe, candidates) if recipe else candidates, rules
        )
    else:
        entries = list(published_lists(release)[_KEY(occurrence)].entries)
    if not entries:
        raise AlmanacError(f"No track of {_place(occurrence)} fits. Loosen the recipe or the time.")
    if order:
        # The sound decides, except that no artist follows itself.
        entries = spaced(_ordered(release, order, entries), min(rules.artist_gap, 1))
    return _listing(occurrence, numbered(entries))


def read_candidates(
    release: Release,
    occasion: str,
    region: str | None = None,
    year: int | None = None,
    *,
    size: int | None = None,
) -> Listing:
    """Every song considered for a playlist, with its verdict: the list for a person to approve."""
    occurrences = find_playlist(release, occasion, region)
    by_year = candidates_of(release, occurrences[0])
    ranked = [each for each, rows in by_year.items() if any(r["probability"] for r in rows)]
    occurrence = in_year(occurrences, year or max(ranked or by_year, default=None))
    if occurrence["year"] not in by_year:
        raise AlmanacError(_why_none(occurrence, occurrences))
    entries = by_year[occurrence["year"]]
    if year is None:
        # Pins on an occasion without a playlist go to its next year, which has no ranking.
        ruled = {entry["song_id"]: entry for entry in by_year[max(by_year)]}
        entries = [
            entry | _verdict_of(ruled.pop(entry["song_id"], entry)) for entry in entries
        ] + list(ruled.values())
    title = f"Candidates for {_place(occurrence)}, {occurrence['year']}"
    return Listing(title, (*COLUMNS, "verdict"), numbered(entries[:size]))


def _why_none(occurrence: Entry, occurrences: list[Entry]) -> str:
    """Why an occurrence has no playlist, and how to get one."""
    slug = occurrence["occasion"]
    start = f"{_place(occurrence)} has no playlist for {occurrence['year']}"
    candidates = occurrence["has_candidates"]
    if occurrence["status"] in ("published", "forecast"):
        cause = "its tracks are banned" if candidates else "the run has not got that far"
        return f"{start}: {cause}. See `almanac playlist {slug} --candidates` or `almanac status`."
    lines = [f"{start}: {occurrence['reason'].rstrip('.')}."]
    if years := [str(each["year"]) for each in occurrences if each["has_playlist"]]:
        return f"{lines[0]} Years that have one: {', '.join(years)}."
    if candidates:
        lines.append(f"`almanac playlist {slug} --candidates` gives a shortlist to approve.")
    lines.append(
        f"For a provisional list, pin tracks with `almanac pin {slug} TRACK`; or load labels "
        f"(occasion, {slug}) or a playlist named {slug}; or set `keywords`, `seed_playlist` or "
        f"`borrow_from` under [occasions.{slug}] in almanac.toml and run `almanac run`."
    )
    return "\n".join(lines)


def _verdict_of(entry: Entry) -> Entry:
    return {"verdict": entry["verdict"], "reason": entry["reason"]}


def _place(occurrence: Entry) -> str:
    return f"{occurrence['name']} ({occurrence['region']})"


def _listing(occurrence: Entry, entries: list[Entry]) -> Listing:
    note = "" if entries[0]["basis"] == "observed" else f", {entries[0]['basis']}"
    title = f"{occurrence['name']} {occurrence['year']} ({occurrence['region']}{note})"
    return Listing(title, COLUMNS, entries)


def _matching(release: Release, recipe: str, entries: list[Entry]) -> list[Entry]:
    from pipeline.stages.sound.recipes import matching

    by_id = {entry["track_id"]: entry for entry in entries}
    return [by_id[track_id] for track_id in matching(release, recipe, list(by_id))]


def _ordered(release: Release, order: str, entries: list[Entry]) -> list[Entry]:
    from pipeline.stages.sound.recipes import ordered

    by_id = {entry["track_id"]: entry for entry in entries}
    return [by_id[track_id] for track_id in ordered(release, list(by_id), order)]
