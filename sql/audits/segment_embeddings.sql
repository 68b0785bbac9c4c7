-- One row.
select
    'all segments' as place,
    count(*) filter (not isfinite(list_sum(vector))) as stray_vectors,
    count(distinct len(vector)) - 1 as other_widths
from written
