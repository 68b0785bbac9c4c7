-- A missing day or a longer chart would pass for a change in taste, so both sides of a pair
-- count only the days, and the chart positions, that both have.
with occurrences as (
    select
        occasion,
        region,
        year,
        min(day) as day,
        bool_or(status != 'no music') as has_music,
        lag(year) over (partition by occasion, region order by year) as previous_year
    from occasions
    where source != 'rhythm' and status in ('published', 'unfinished', 'no music')
    group by occasion, region, year
),

near_days as (
    select
        occurrences.* replace (coverage.day as day),  -- noqa: RF02
        coverage.day - occurrences.day as days_after,
        coalesce(day_totals.plays, day_totals.listeners) as listens,
        case when coverage.chart_cutoff is not null then coverage.tracks end as chart_depth
    from occurrences
    inner join coverage
        on occurrences.region = coverage.region and abs(coverage.day - occurrences.day) <= 3
    inner join day_totals on coverage.day = day_totals.day and coverage.region = day_totals.region
    where coverage.status = 'complete'
),

sides as (
    select
        own.occasion,
        own.region,
        own.year,
        other.region as other_region,
        other.year as other_year,
        unnest([false, true]) as is_other,
        unnest([own.day, other.day]) as day,
        unnest([own.listens, other.listens]) as listens,
        least(own.chart_depth, other.chart_depth) as chart_depth
    from near_days as own
    inner join near_days as other
        on
            own.occasion = other.occasion
            and own.days_after = other.days_after
            and other.year = case
                when own.region = other.region then own.previous_year else own.year
            end
    where own.has_music or other.has_music
),

chart_entries as (
    select
        day,
        region,
        coalesce(plays, listeners) as listens,
        rank() over (partition by day, region order by listens desc) as position
    from day_counts
    where day in (
        select sides.day from sides
        where sides.chart_depth is not null
    )
)

select
    sides.* exclude (listens),  -- noqa: RF02
    coalesce(sum(chart_entries.listens), any_value(sides.listens))::bigint as listens,
    coalesce(min(chart_entries.listens), 1) as least_listens
from sides
left join chart_entries
    on
        sides.day = chart_entries.day
        and chart_entries.region = case
            when sides.is_other then sides.other_region else sides.region
        end
        and sides.chart_depth >= chart_entries.position
group by all
