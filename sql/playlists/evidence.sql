-- A song's rank in each year of an occasion, under the id of whichever version was ranked.
select
    year,
    rank,
    probability,
    lift,
    reason,
    rival
from rankings
where occasion = $occasion and region = $region and track_id in (select unnest($track_ids))
order by year
