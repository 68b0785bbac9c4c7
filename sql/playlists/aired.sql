-- The occurrences of a region's holidays that have a playlist in some year, each with its shape.
with shapes as (
    select
        occasion,
        year,
        list(days_after order by day) as days_after,
        list(weight order by day) as weights
    from occasion_shapes
    where region = $region
    group by occasion, year
),

holidays as (
    select *
    from occasions
    where region = $region and source != 'rhythm'
)

select
    holidays.occasion,
    holidays.day,
    holidays.source,
    holidays.is_recurring,
    shapes.days_after,
    shapes.weights
from holidays
semi join playlists on holidays.occasion = playlists.occasion and holidays.region = playlists.region
left join shapes on holidays.occasion = shapes.occasion and holidays.year = shapes.year
order by holidays.occasion, holidays.day
