-- The ten longest stretches of days that are not complete.
with gaps as (
    select
        region,
        status,
        day,
        day - row_number() over (partition by region, status order by day)::integer as stretch
    from coverage
    where status != 'complete'
)

select
    region,
    status,
    min(day) as first_day,
    count(*) as days
from gaps
group by region, status, stretch
order by count(*) desc, min(day) desc, region asc
limit 10
