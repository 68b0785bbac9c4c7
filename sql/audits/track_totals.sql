-- One row: the tracks' totals against the days' totals.
select
    'all tracks' as place,
    min(days) as least_days,
    sum(days)::bigint - (select sum(day_totals.tracks)::bigint from day_totals) as unaccounted_rows
from written
