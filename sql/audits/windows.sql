-- One row a window. Its days' totals are those of `day_counts`, which their own suite vouches for.
-- The rows are sorted, so a song's repeated day stands next to its twin.
with ordered as (
    select
        *,
        song <= lag(song) over ()
        and (song < lag(song) over () or days_after <= lag(days_after) over ())
        and occurs = lag(occurs) over () and region = lag(region) over () as is_step_back
    from written
),

songs as (
    select
        region,
        occurs,
        sum(play_rate) as play_rates,
        sum(listener_rate) as listener_rates,
        sum(coalesce(plays, listeners)) as listens,
        count_if(is_step_back) as repeated_days,
        max(listeners - plays) as excess_listeners,
        min(signal) as least_signal
    from ordered
    group by region, occurs, song
),

measured as (
    select
        region,
        occurs,
        max(greatest(abs(play_rates - 1), abs(listener_rates - 1))) as rate_error,
        sum(listens) as listens,
        coalesce(sum(repeated_days), 0) as repeated_days,
        max(excess_listeners) as excess_listeners,
        min(least_signal) as least_signal
    from songs
    group by region, occurs
),

counted as (
    select
        window_days.region,
        window_days.occurs,
        sum(coalesce(day_totals.plays, day_totals.listeners)) as listens,
        max(window_days.min_listens) > 1 as is_cut_short
    from window_days
    inner join day_totals
        on
            window_days.region = day_totals.region
            and window_days.occurs + window_days.days_after = day_totals.day
    group by window_days.region, window_days.occurs
)

select
    measured.region,
    measured.occurs::varchar as occurs,
    measured.rate_error,
    measured.least_signal,
    measured.repeated_days::bigint as repeated_days,
    coalesce(measured.excess_listeners, 0) as excess_listeners,
    -- A window without its long tail may fall short of the totals, but never exceed them.
    (
        case
            when counted.is_cut_short then greatest(measured.listens - counted.listens, 0)
            else measured.listens - coalesce(counted.listens, 0)
        end
    )::bigint as unaccounted_listens
from measured
left join counted on measured.region = counted.region and measured.occurs = counted.occurs
