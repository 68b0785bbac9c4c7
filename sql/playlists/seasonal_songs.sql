-- The songs of each of the `holidays`, in any year, that are not played all year.
with members as (
    select
        candidates.occasion,
        candidates.region,
        candidates.song_id,
        min(candidates.track_id) as track_id,
        arg_max(candidates.lift, candidates.year) as lift,
        max(track_seasons.season_share) as season_share
    from candidates
    semi join holidays
        on candidates.occasion = holidays.occasion and candidates.region = holidays.region
    left join track_seasons
        on
            candidates.occasion = track_seasons.occasion
            and candidates.region = track_seasons.region
            and candidates.track_id = track_seasons.track_id
    where
        candidates.verdict in ('pinned', 'approved', 'selected', 'seeded')
        -- A ban keeps a carol off the playlist, and is no reason to play it in July.
        -- The model holds a banned song just under even odds where the evidence is for it.
        or (candidates.verdict = 'banned' and candidates.probability >= 1 / 3)
    group by candidates.occasion, candidates.region, candidates.song_id
),

charts as (
    select distinct region
    from day_totals
    where chart_cutoff is not null
),

-- A chart hides what is played below its cut. Where a third of a holiday's songs chart at other
-- times too, as party hits and love songs do, the rest are taken to be just out of sight.
everyday as (
    select
        members.occasion,
        members.region
    from members
    semi join charts on members.region = charts.region
    group by members.occasion, members.region
    having avg((members.season_share < 0.9)::integer) >= 1 / 3
),

judged as (
    select
        *,
        season_share >= $min_share or lift >= $min_lift as is_seasonal
    from members
)

select
    judged.occasion,
    judged.region,
    judged.song_id,
    judged.track_id
from judged
anti join everyday on judged.occasion = everyday.occasion and judged.region = everyday.region
left join favourites on judged.region = favourites.region and judged.song_id = favourites.song_id
where
    judged.is_seasonal
    -- With no season yet to measure, a person's word stands unless the song is a steady favourite.
    or (judged.season_share is null and judged.lift is null and favourites.song_id is null)
