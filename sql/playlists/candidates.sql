select *
from candidates
where occasion = $occasion and region = $region
order by year, priority
