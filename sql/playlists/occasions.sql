with lists as (
    select distinct
        occasion,
        region,
        year
    from playlists
),

considered as (
    select distinct
        occasion,
        region,
        year
    from candidates
)

select
    occasions.*,
    lists.year is not null as has_playlist,
    considered.year is not null as has_candidates
from occasions
left join lists
    on
        occasions.occasion = lists.occasion
        and occasions.region = lists.region
        and occasions.year = lists.year
left join considered
    on
        occasions.occasion = considered.occasion
        and occasions.region = considered.region
        and occasions.year = considered.year
order by occasions.day, occasions.occasion, occasions.region
