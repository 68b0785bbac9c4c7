-- A complete day is as tall as its listening. Any other is full height, so that it shows.
with days as (
    select
        region,
        day,
        status,
        coalesce(plays, tracks) as volume
    from coverage
)

select
    region,
    status,
    year(day) as year,
    dayofyear(day) - 1 as slot,
    if(status = 'complete', volume / max(volume) over (partition by region), 1) as height
from days
order by region, day
