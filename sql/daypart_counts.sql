-- Plays and distinct listeners in each quarter of the day.
select
    day,
    region,
    track,
    daypart,
    count(*) as plays,
    count_if(is_first)::integer as listeners,
    min(second) as second
from marked_listens
group by day, region, track, daypart
