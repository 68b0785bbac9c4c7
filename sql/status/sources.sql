select
    kind,
    layout,
    count(*) as files,
    sum(rows)::bigint as rows,
    sum(loaded)::bigint as loaded,
    sum(duplicates)::bigint as duplicates,
    sum(set_aside)::bigint as set_aside
from sources
group by kind, layout
order by kind, layout
