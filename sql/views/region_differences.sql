select
    occasion,
    year,
    region,
    other_region,
    track_id,
    title,
    artist,
    days,
    chart_depth,
    own_share,
    other_share,
    own_share - other_share as share_difference
from share_comparisons
where region != other_region
