-- One row.
select
    'all songs' as place,
    abs(count(*) - (select count(*) from song_vectors)) as missing_songs,
    count(*) filter (
        not isnan(coordinates[1]) and not isfinite(list_sum(coordinates))
    ) as stray_points
from written
