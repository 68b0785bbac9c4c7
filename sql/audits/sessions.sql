-- One row.
select
    'all sessions' as place,
    count(*) filter (not (weight > 0 and weight <= 1)) as stray_weights,
    count(*) filter (
        len(songs) = 0
        or list_min(songs) < 0
        or list_max(songs) >= (select count(*) from song_vectors)
    ) as stray_songs
from written
