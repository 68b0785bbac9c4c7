-- One row a day and region, against the totals that were counted without regard to the clock.
with measured as (
    select
        day,
        region,
        sum(plays)::bigint as plays,
        max(listeners - plays) as excess_listeners,
        min(daypart) as first_daypart,
        max(daypart) as last_daypart
    from written
    group by day, region
)

select
    measured.day::varchar as day,
    measured.region,
    measured.excess_listeners,
    measured.first_daypart,
    measured.last_daypart,
    -- Where daily counts won, the totals are theirs and say nothing of the listens.
    if(day_totals.origin = 'both', 0, measured.plays - coalesce(day_totals.plays, 0))
        as unaccounted_plays
from measured
left join day_totals on measured.day = day_totals.day and measured.region = day_totals.region
