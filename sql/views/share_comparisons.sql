with songs as (
    select
        track_keys.track,
        track_keys.track_id,
        coalesce(track_details.song, track_keys.track) as song
    from track_keys
    left join track_details on track_keys.track = track_details.track
),

-- Each compared day, once for each song that either side selected.
song_days as (
    select
        compared_days.*,
        songs.song,
        min(rankings.track_id) as track_id
    from compared_days
    inner join rankings
        on
            compared_days.occasion = rankings.occasion
            and rankings.region in (compared_days.region, compared_days.other_region)
            and rankings.year in (compared_days.year, compared_days.other_year)
    inner join songs on rankings.track_id = songs.track_id
    where rankings.is_selected
    group by all
),

versions as (
    select
        day_counts.day,
        day_counts.region,
        songs.song,
        coalesce(day_counts.plays, day_counts.listeners) as listens
    from day_counts
    inner join songs on day_counts.track = songs.track
    where
        songs.song in (select song_days.song from song_days)
        and day_counts.day in (select song_days.day from song_days)
),

counted as (
    select
        song_days.*,
        coalesce(sum(versions.listens), 0) as song_listens
    from song_days
    left join versions
        on
            song_days.day = versions.day
            and versions.region = if(song_days.is_other, song_days.other_region, song_days.region)
            and song_days.song = versions.song
            and song_days.least_listens <= versions.listens
    group by all
)

select
    counted.occasion,
    counted.region,
    counted.year,
    counted.other_region,
    counted.other_year,
    counted.track_id,
    tracks.title,
    tracks.artist,
    sum(counted.song_listens) filter (where not counted.is_other)
    / sum(counted.listens) filter (where not counted.is_other) as own_share,
    sum(counted.song_listens) filter (where counted.is_other)
    / sum(counted.listens) filter (where counted.is_other) as other_share,
    count(*) filter (where counted.is_other) as days,
    min(counted.chart_depth) as chart_depth
from counted
inner join tracks on counted.track_id = tracks.track_id
group by all
