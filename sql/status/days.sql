select
    region,
    min(day) as first_day,
    max(day) as last_day,
    sum(plays)::bigint as plays,
    count(*) filter (status = 'complete') as complete,
    count(*) filter (status = 'partial') as partial_days,
    count(*) filter (status = 'empty') as empty_days,
    count(*) filter (status = 'missing') as missing,
    case
        when bool_or(origin = 'both')
            then 'counts win over listens on ' || count(*) filter (origin = 'both') || ' days'
    end as note
from coverage
group by region
order by region
