-- Each region's steadiest tracks on the `sampled` days: heard in the most months, then the most.
with heard as (
    select
        day_counts.region,
        day_counts.track,
        count(distinct date_trunc('month', day_counts.day)) as months,
        count(*) as days,
        round(sum(ln(1 + coalesce(day_counts.listeners, day_counts.plays))), 6) as volume,
        bool_and(sampled.is_airplay) as is_airplay
    from day_counts
    inner join sampled on day_counts.day = sampled.day and day_counts.region = sampled.region
    where coalesce(day_counts.listeners, day_counts.plays) >= sampled.min_count
    group by day_counts.region, day_counts.track
    qualify months * 3 >= max(months) over (partition by day_counts.region)
),

leading_tracks as (
    select *
    from heard
    qualify rank() over (partition by region order by months desc, volume desc) <= $size
),

-- In one listener's log, what comes on far more days than other favourites is a signature tune.
music as (
    select *
    from leading_tracks
    qualify not is_airplay or days <= 2 * quantile_disc(days, 0.9) over (partition by region)
)

select
    music.region,
    track_keys.track_id
from music
inner join track_keys on music.track = track_keys.track
order by music.region asc, music.months desc, music.volume desc, track_keys.track_id asc
