-- One row. A home without co-listens, or without audio, has empty lists for that embedding.
with lengths as (
    select
        len(vector) as width,
        len(audio_vector) as audio_width,
        if(width > 0, list_dot_product(vector, vector), 0) as squared,
        if(audio_width > 0, list_dot_product(audio_vector, audio_vector), 0) as audio_squared
    from written
)

select
    'all songs' as place,
    count(*) filter (round(squared, 1) not in (0, 1)) as stray_vectors,
    count(*) filter (round(audio_squared, 1) not in (0, 1)) as stray_audio_vectors,
    count(distinct width) + count(distinct audio_width) - 2 as other_widths
from lengths
