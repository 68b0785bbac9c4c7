with repeated as (
    select
        source_id,
        sum(duplicates)::bigint as duplicates
    from day_duplicates
    group by source_id
)

select
    loads.source_id,
    loads.file,
    loads.kind,
    loads.layout,
    loads.rows,
    loads.kept - coalesce(repeated.duplicates, 0) as loaded,
    coalesce(repeated.duplicates, 0) as duplicates,
    loads.set_aside,
    loads.loaded_at
from loads
left join repeated on loads.source_id = repeated.source_id
