select
    candidates.occasion,
    candidates.region,
    candidates.year,
    candidates.track_id,
    candidates.song_id,
    candidates.title,
    candidates.artist,
    candidates.verdict,
    candidates.probability,
    candidates.reason,
    playlists.position
from candidates
left join playlists
    on
        candidates.occasion = playlists.occasion
        and candidates.region = playlists.region
        and candidates.year = playlists.year
        and candidates.track_id = playlists.track_id
order by candidates.priority
