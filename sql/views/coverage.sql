with regions as (
    select distinct region from day_totals
),

-- An empty file that names no region is empty for all of them.
silent as (
    select distinct
        empty_days.day,
        regions.region
    from empty_days
    inner join regions on empty_days.region in (regions.region, 'global')
),

known as (
    select
        day,
        region
    from day_totals
    union all
    select
        day,
        region
    from silent
),

calendar as (
    select
        region,
        min(day) + unnest(range(max(day) - min(day) + 1))::integer as day
    from known
    group by region
),

volumes as (
    select
        *,
        coalesce(plays, listeners) as volume,
        median(coalesce(plays, listeners)) over (
            partition by region order by day rows between 7 preceding and 7 following
        ) as usual_volume
    from day_totals
)

select
    calendar.day,
    calendar.region,
    case
        -- Under 100 plays a day, as for one person, a quiet day is no sign of lost data.
        when volumes.volume < volumes.usual_volume / 3 and volumes.usual_volume >= 100
            then 'partial'
        when volumes.day is not null then 'complete'
        when silent.day is not null then 'empty'
        else 'missing'
    end as status,
    case when volumes.day is null and silent.day is not null then 0 else volumes.plays end as plays,
    volumes.chart_cutoff,
    volumes.tracks,
    volumes.audience,
    volumes.origin
from calendar
left join volumes on calendar.day = volumes.day and calendar.region = volumes.region
left join silent on calendar.day = silent.day and calendar.region = silent.region
