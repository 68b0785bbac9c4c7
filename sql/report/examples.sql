-- The $most clearest tracks of each class, and those at either end of each number.
with sides as (
    select
        attributes.attribute,
        attributes.value,
        track_attributes.track_id,
        track_attributes.score,
        track_attributes.source,
        unnest(if(attributes.value is null, [1, -1], [1])) as side
    from track_attributes
    inner join attributes
        on
            track_attributes.attribute = attributes.attribute
            and coalesce(attributes.value, track_attributes.value) = track_attributes.value
)

select *
from sides
qualify
    row_number() over (partition by attribute, value, side order by side * score desc, track_id asc)
    <= $most
order by side * score desc, track_id asc
