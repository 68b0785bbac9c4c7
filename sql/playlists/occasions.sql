-- Every occurrence, oldest first, with what its list holds.
with lists as (
    select
        occasion,
        region,
        year,
        count(position) as entries,
        count(probability) as ranked
    from candidates
    group by occasion, region, year
)

select
    occasions.occasion,
    occasions.region,
    occasions.year,
    occasions.day,
    occasions.name,
    occasions.status,
    occasions.reason,
    coalesce(lists.entries > 0, false) as has_playlist,
    coalesce(lists.ranked > 0, false) as has_ranking,
    lists.entries is not null as has_candidates
from occasions
left join lists
    on
        occasions.occasion = lists.occasion
        and occasions.region = lists.region
        and occasions.year = lists.year
order by occasions.day, occasions.occasion, occasions.region
