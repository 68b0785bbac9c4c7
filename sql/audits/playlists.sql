with entries as (
    select
        written.occasion,
        written.region,
        written.year,
        written.position,
        written.basis,
        candidates.song_id,
        candidates.verdict
    from written
    left join candidates
        on
            written.occasion = candidates.occasion
            and written.region = candidates.region
            and written.year = candidates.year
            and written.track_id = candidates.track_id
)

select
    occasion,
    region,
    year,
    basis,
    max(position) - min(position) + 1 - count(*) + abs(min(position) - 1) as gaps,
    count(song_id) - count(distinct song_id) as repeated_songs,
    count(*) filter (verdict is null or verdict in ('shortlisted', 'banned', 'rejected')) as unfit
from entries
group by occasion, region, year, basis
