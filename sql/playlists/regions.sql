-- The regions that have listening, the one with most first.
select region
from day_totals
group by region
order by sum(coalesce(plays, listeners)) desc, region asc
