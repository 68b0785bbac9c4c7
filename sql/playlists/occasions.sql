with lists as (
    select distinct
        occasion,
        region,
        year
    from playlists
)

select
    occasions.*,
    lists.year is not null as has_playlist
from occasions
left join lists
    on
        occasions.occasion = lists.occasion
        and occasions.region = lists.region
        and occasions.year = lists.year
order by occasions.day, occasions.occasion, occasions.region
