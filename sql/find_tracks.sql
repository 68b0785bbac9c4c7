-- The tracks whose title and artist hold every word: whole titles first, then the most played.
with found as (
    select
        track,
        title,
        artist,
        strip_accents(lower($name)) in (
            strip_accents(lower(title)),
            strip_accents(lower(title || ' ' || artist)),
            strip_accents(lower(artist || ' ' || title)),
            strip_accents(lower(artist || ' - ' || title)),
            strip_accents(lower(title || ' - ' || artist))
        ) is true as is_exact
    from track_details
    where
        list_bool_and(
            [
                contains(strip_accents(lower(concat(title, ' ', artist))), strip_accents(word))
                for word in $words
            ]
        )
)

select
    track_keys.track_id,
    found.title,
    found.artist,
    found.is_exact,
    coalesce(song_versions.song, found.track) as song
from found
inner join track_keys on found.track = track_keys.track
left join song_versions on found.track = song_versions.track
left join track_totals on found.track = track_totals.track
order by found.is_exact desc, track_totals.plays desc nulls last, track_keys.track_id asc
limit 50
