select region
from day_totals
group by region
order by sum(coalesce(plays, listeners)) desc, region asc
