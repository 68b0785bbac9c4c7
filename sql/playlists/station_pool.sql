-- The candidates of a region's list for an occasion: that year's, else the latest before, else the first.
with years as (
    select coalesce(max(year) filter (year <= $year), min(year)) as year
    from playlists
    where occasion = $occasion and region = $region
)

select candidates.*
from candidates
inner join years on candidates.year = years.year
where candidates.occasion = $occasion and candidates.region = $region
order by candidates.priority
