with lists as (
    select
        occasion,
        region,
        year,
        max(priority) - count(distinct priority) + abs(max(priority) - count(*)) as gaps,
        count(*) filter (
            verdict not in (
                'pinned', 'approved', 'selected', 'seeded', 'suggested',
                'shortlisted', 'banned', 'rejected'
            )
        ) as unknown_verdicts
    from written
    group by occasion, region, year
)

select
    lists.*,
    (
        select count(*)
        from occasions
        where
            occasions.occasion = lists.occasion
            and occasions.region = lists.region
            and occasions.year = lists.year
    ) as occurrences
from lists
