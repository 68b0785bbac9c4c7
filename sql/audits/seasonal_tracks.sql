select
    written.occasion,
    written.region,
    count(*) filter (candidates.song_id is null) as strangers
from written
left join candidates
    on
        written.occasion = candidates.occasion
        and written.region = candidates.region
        and written.song_id = candidates.song_id
group by written.occasion, written.region
