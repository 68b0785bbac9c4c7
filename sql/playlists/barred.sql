-- The songs that may not fill the station between its occasions. A seasonal song is heard only
-- through its occasion, and a banned one not while that is on air.
with fillers as (
    select song_id from favourites
    where region = $region
    union
    select song_id from candidates
    where region = $region and occasion = $season
),

barred as (
    select song_id from seasonal_tracks
    where region = $region
    union all
    select song_id from candidates
    where region = $region and verdict = 'banned' and occasion in (select unnest($on_air))
)

select song_id from fillers
intersect
select song_id from barred
