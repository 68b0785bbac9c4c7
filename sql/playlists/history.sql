-- What people decided about the versions of a song, for an occasion in a region.
select
    strftime(decided_at, '%Y-%m-%d %H:%M:%S') as utc,
    decided_by,
    coalesce(value, 'undo') as decision,
    coalesce(region, 'all') as region
from decisions
where
    topic in ('curation', 'label')
    and context = $occasion
    and coalesce(region, $region) = $region
    and subject in (select unnest($track_ids))
order by decided_at
