with lists as (
    select
        occasion,
        region,
        year,
        basis,
        count(*) as tracks
    from playlists
    group by occasion, region, year, basis
)

select
    region,
    occasion,
    string_agg(year, ' ' order by year) filter (basis = 'observed') as observed,
    string_agg(year || ' ' || basis, ', ' order by year) filter (basis != 'observed') as ahead,
    arg_max(tracks, year) as tracks
from lists
group by region, occasion
order by region, occasion
