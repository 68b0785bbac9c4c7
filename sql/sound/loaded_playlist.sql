-- The entries of the loaded playlist with that name, in any case.
select
    playlist_entries.playlist,
    playlist_entries.position,
    track_keys.track_id
from playlist_entries
inner join track_keys on playlist_entries.track = track_keys.track
where lower(playlist_entries.playlist) = lower($name)  -- noqa: RF02
order by playlist_entries.playlist, playlist_entries.position, track_keys.track_id
