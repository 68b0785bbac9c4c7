-- The $most commonest causes, each with its first few rows.
select
    file,
    reason,
    count(*) as rows,
    min(place, 5) as places
from rejected_rows
group by file, reason
order by count(*) desc, file asc, reason asc
limit $most
