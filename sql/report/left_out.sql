-- For each list and each rival explanation, the $most songs that rose the most.
with risers as (
    select
        occasion,
        region,
        year,
        rival,
        track_id,
        lift,
        count(*) over explanation as songs
    from rankings
    where rival is not null
    window explanation as (partition by occasion, region, year, rival)
    qualify row_number() over (explanation order by lift desc, track_id asc) <= $most
)

select
    risers.*,
    track_details.title,
    track_details.artist,
    coalesce(track_details.song_id, risers.track_id) as song_id
from risers
inner join track_keys on risers.track_id = track_keys.track_id
left join track_details on track_keys.track = track_details.track
order by risers.rival = 'release' desc, risers.rival asc, risers.lift desc, risers.track_id asc
