-- A list's first $most candidates, or all of them if that is null.
select *  -- noqa: AM04
from candidates
where occasion = $occasion and region = $region and year = $year
order by priority
limit $most
