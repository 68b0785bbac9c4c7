-- The $most clearest tracks of each class, and those at either end of each number.
with sides as (
    select
        track_attributes.*,
        attributes.value as class,
        unnest(if(attributes.value is null, [1, -1], [1])) as side
    from track_attributes
    inner join attributes
        on
            track_attributes.attribute = attributes.attribute
            and coalesce(attributes.value, track_attributes.value) = track_attributes.value
),

examples as (
    select *
    from sides
    qualify row_number() over (
        partition by attribute, class, side order by side * score desc, track_id asc
    ) <= $most
)

select
    examples.*,
    track_details.title,
    track_details.artist
from examples
inner join track_keys on examples.track_id = track_keys.track_id
left join track_details on track_keys.track = track_details.track
order by examples.side * examples.score desc, examples.track_id asc
