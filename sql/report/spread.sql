-- How many tracks fall in each of $bins equal parts of a number's scale.
with places as (
    select
        attributes.attribute,
        (track_attributes.score - attributes.low) / (attributes.high - attributes.low) as place
    from track_attributes
    inner join attributes on track_attributes.attribute = attributes.attribute
    where attributes.value is null and attributes.high > attributes.low
)

select
    attribute,
    greatest(0, least($bins - 1, floor(place * $bins)))::integer as bin,
    count(*) as tracks
from places
group by attribute, bin
