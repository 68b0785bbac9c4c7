-- One row.
with scales as (
    select distinct
        attribute,
        low,
        high
    from attributes
)

select
    'all segments' as place,
    count(*) filter (
        (written.score between scales.low - 0.001 and scales.high + 0.001) is not true
    ) as stray_scores
from written
left join scales on written.attribute = scales.attribute
