with years as (
    select
        region,
        make_date(min(year), 1, 1) as first_day,
        make_date(max(year), 12, 31) as last_day
    from on_air
    group by region
),

calendar as (
    select
        region,
        unnest(generate_series(first_day, last_day, interval 1 day))::date as day
    from years
),

in_season as (
    select
        on_air.day,
        on_air.region,
        seasonal_tracks.track_id
    from on_air
    inner join seasonal_tracks
        on on_air.region = seasonal_tracks.region and on_air.occasion = seasonal_tracks.occasion
),

seasonal as (
    select
        region,
        track_id,
        title,
        artist,
        min(occasion) as occasion
    from seasonal_tracks
    group by region, track_id, title, artist
)

select
    calendar.day,
    calendar.region,
    seasonal.track_id,
    seasonal.title,
    seasonal.artist,
    seasonal.occasion
from calendar
inner join seasonal on calendar.region = seasonal.region
anti join in_season
    on
        calendar.day = in_season.day
        and calendar.region = in_season.region
        and seasonal.track_id = in_season.track_id
