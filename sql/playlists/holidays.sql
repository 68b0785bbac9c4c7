-- The occurrences of the holidays that have a playlist in some year, each with its shape.
with shapes as (
    select
        occasion,
        region,
        year,
        list(days_after order by day) as days_after,
        list(weight order by day) as weights
    from occasion_shapes
    group by occasion, region, year
),

openers as (
    select *
    from playlists
    where position = 1
)

select
    occasions.occasion,
    occasions.region,
    occasions.day,
    occasions.source,
    occasions.is_recurring,
    shapes.days_after,
    shapes.weights,
    openers.year is not null as has_playlist,
    -- Later years showed that it has no music, and nobody has given it any.
    arg_max(occasions.status = 'no music' and openers.year is null, occasions.day)
        over holiday as has_lapsed
from occasions
left join openers
    on
        occasions.occasion = openers.occasion
        and occasions.region = openers.region
        and occasions.year = openers.year
left join shapes
    on
        occasions.occasion = shapes.occasion
        and occasions.region = shapes.region
        and occasions.year = shapes.year
where occasions.source != 'rhythm'
window holiday as (partition by occasions.occasion, occasions.region)
qualify count(openers.year) over holiday > 0
order by occasions.occasion, occasions.region, occasions.day
