with named as (
    select track from track_totals
    union all
    select track from playlist_entries
    union all
    select track from labels
    union all
    select track from given_embeddings
)

select
    track_keys.track_id,
    coalesce(
        song_versions.song_id,
        lower(lpad(hex(track_details.song_key), 16, '0')),
        track_keys.track_id
    ) as song_id,
    track_details.title,
    track_details.artist,
    track_details.album,
    track_details.released,
    track_details.duration_ms,
    track_details.path,
    track_details.isrc,
    track_details.mbid,
    track_details.spotify_uri
from track_keys
left join track_details on track_keys.track = track_details.track
left join song_versions on track_keys.track = song_versions.track
-- The dictionary also remembers the tracks of sources that were withdrawn.
where track_details.track is not null or track_keys.track in (select named.track from named)
