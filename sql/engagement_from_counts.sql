-- One row a track that a source counted in a region on a day.
select
    day,
    region,
    track,
    sum(plays)::bigint as plays,
    sum(listeners)::bigint as listeners
from standing
group by day, region, track
having coalesce(sum(plays), sum(listeners)) > 0
order by day, region, track
