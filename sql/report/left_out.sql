-- For each list and each rival explanation, the $most songs that rose the most.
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
order by lift desc, track_id asc
