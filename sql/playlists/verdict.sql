-- A song's row among a list's candidates, under the id of whichever version was considered.
select *  -- noqa: AM04
from candidates
where
    occasion = $occasion
    and region = $region
    and year = $year
    and track_id in (select unnest($track_ids))
