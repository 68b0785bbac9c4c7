select
    reason,
    count(*) as rows,
    count(distinct source_id) as files
from rejects
group by reason
order by count(*) desc, reason asc
