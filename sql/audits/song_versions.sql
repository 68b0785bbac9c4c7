-- One row. A song has the number of its first track.
select
    'all tracks' as place,
    count(*) filter (song > track or song < 0) as stray_songs,
    count(*) filter (song_id = '') as blank_song_ids
from written
