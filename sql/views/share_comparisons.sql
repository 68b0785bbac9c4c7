-- The catalogue is only ever filtered by the selected songs: joined whole, it would not fit.
with selected as materialized (
    select
        occasion,
        region,
        year,
        track_id
    from rankings
    where is_selected
),

selected_keys as materialized (
    select * from track_keys
    where track_id in (select selected.track_id from selected)
),

selected_details as materialized (
    select * from track_details
    where track in (select selected_keys.track from selected_keys)
),

named as materialized (
    select
        selected_keys.track_id,
        selected_details.title,
        selected_details.artist,
        coalesce(song_versions.song, selected_keys.track) as song
    from selected_keys
    left join selected_details on selected_keys.track = selected_details.track
    left join song_versions on selected_keys.track = song_versions.track
),

songs as materialized (
    select
        track,
        song
    from song_versions
    where song in (select named.song from named)
    union distinct
    select
        song as track,
        song
    from named
),

-- Each compared day, once for each song that either side selected.
song_days as (
    select
        compared_days.*,
        named.song,
        min(selected.track_id) as track_id
    from compared_days
    inner join selected
        on
            compared_days.occasion = selected.occasion
            and selected.region in (compared_days.region, compared_days.other_region)
            and selected.year in (compared_days.year, compared_days.other_year)
    inner join named on selected.track_id = named.track_id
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
    where day_counts.day in (select song_days.day from song_days)
),

counted as (
    select
        song_days.*,
        coalesce(sum(versions.listens), 0) as song_listens
    from song_days
    left join versions
        on
            song_days.day = versions.day
            and versions.region = case
                when song_days.is_other then song_days.other_region else song_days.region
            end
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
    named.title,
    named.artist,
    sum(counted.song_listens) filter (where not counted.is_other)
    / sum(counted.listens) filter (where not counted.is_other) as own_share,
    sum(counted.song_listens) filter (where counted.is_other)
    / sum(counted.listens) filter (where counted.is_other) as other_share,
    count(*) filter (where counted.is_other) as days,
    min(counted.chart_depth) as chart_depth
from counted
inner join named on counted.track_id = named.track_id
group by all
