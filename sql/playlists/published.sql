-- The published playlists with all that an export needs: every one, or the one that is named.
with names as (
    select
        occasion,
        region,
        year,
        min(name) as name
    from occasions
    group by occasion, region, year
)

select
    candidates.*,
    playlists.position,
    names.name
from playlists
inner join candidates
    on
        playlists.occasion = candidates.occasion
        and playlists.region = candidates.region
        and playlists.year = candidates.year
        and playlists.track_id = candidates.track_id
left join names
    on
        playlists.occasion = names.occasion
        and playlists.region = names.region
        and playlists.year = names.year
where
    ($occasion is null or playlists.occasion = $occasion)
    and ($region is null or playlists.region = $region)
order by playlists.occasion, playlists.region, playlists.year, playlists.position
