-- One row an occasion in a region.
select
    occasion,
    region,
    min(ends - starts) as shortest_days,
    max(ends - starts) as longest_days,
    count(*) filter (season_share not between 0 and 1) as bad_shares
from written
group by occasion, region
