-- The candidates that are fit to play: of that year, else of the latest before, else of the first.
with fit as (
    select *
    from candidates
    where
        occasion = $occasion
        and region = $region
        and verdict not in ('shortlisted', 'banned', 'rejected')
),

chosen as (
    select coalesce(max(year) filter (year <= $year), min(year)) as year
    from fit
),

listed as (
    select fit.*
    from fit
    semi join chosen on fit.year = chosen.year
)

-- A label claims a place however low its song ranks.
select *  -- noqa: AM04
from listed
where priority <= $reach or verdict = 'approved'
order by priority
