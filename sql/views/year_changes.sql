select
    occasion,
    region,
    year,
    other_year as previous_year,
    track_id,
    title,
    artist,
    days,
    chart_depth,
    own_share,
    other_share as previous_share,
    own_share - other_share as share_change
from share_comparisons
where region = other_region
