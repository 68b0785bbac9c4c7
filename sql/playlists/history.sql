-- What people decided about the versions of a song, for an occasion in a region.
select
    date_trunc('second', decided_at) as decided_at,
    decided_by,
    coalesce(value, 'undo') as decision,
    coalesce(region, 'all') as region
from decisions
where
    topic in ('curation', 'label')
    and context = $occasion
    and coalesce(region, $region) = $region
    and subject in (select unnest($track_ids))
order by decisions.decided_at
