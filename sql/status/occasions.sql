select
    region,
    count(*) filter (status = 'published') as published,
    count(*) filter (status = 'forecast') as forecast,
    count(*) filter (status = 'unfinished') as unfinished,
    count(*) filter (status = 'no music') as no_music,
    count(*) filter (status = 'no data') as no_data
from occasions
group by region
order by region
