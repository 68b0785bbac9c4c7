-- One row a day and region. The totals were taken from the stage before, and not from these rows.
with measured as (
    select
        day,
        region,
        sum(plays)::bigint as plays,
        count(*) as tracks,
        min(coalesce(plays, listeners)) as least_count,
        max(listeners - plays) as excess_listeners,
        max(listeners) as most_listeners
    from written
    group by day, region
)

select
    measured.day::varchar as day,
    measured.region,
    measured.least_count,
    coalesce(measured.excess_listeners, 0) as excess_listeners,
    coalesce(measured.most_listeners - day_totals.audience, 0) as excess_over_audience,
    coalesce(measured.plays, 0) - coalesce(day_totals.plays, 0) as unaccounted_plays,
    measured.tracks - coalesce(day_totals.tracks, 0) as unaccounted_tracks
from measured
left join day_totals on measured.day = day_totals.day and measured.region = day_totals.region
