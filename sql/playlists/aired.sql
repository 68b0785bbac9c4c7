-- The occurrences of a region's holidays that have a playlist in some year, each with its shape.
with shapes as (
    select
        occasion,
        year,
        list(days_after order by days_after) as offsets,
        list(weight order by days_after) as weights
    from occasion_shapes
    where region = $region
    group by occasion, year
)

select
    occasions.occasion,
    occasions.day,
    occasions.source,
    occasions.is_recurring,
    shapes.offsets,
    shapes.weights
from occasions
semi join playlists on occasions.occasion = playlists.occasion and occasions.region = playlists.region
left join shapes on occasions.occasion = shapes.occasion and occasions.year = shapes.year
where occasions.region = $region and occasions.source != 'rhythm'
order by occasions.occasion, occasions.day
