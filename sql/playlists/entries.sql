-- One published playlist, with all that `candidates` knows about its tracks.
select *  -- noqa: AM04
from candidates
where occasion = $occasion and region = $region and year = $year and position is not null
order by position
