-- One row a track played in a cell, which is one day in one region.
-- `plays` has a row for each stored play, sorted, with its duplicates and first plays marked.
select
    cell,
    track,
    sum(is_listen)::bigint as plays,  -- Summers and Popp, eq. 1
    sum(is_first)::bigint as listeners  -- Summers and Popp, eq. 4: one first play a listener
from plays
group by cell, track
having sum(is_listen) > 0
order by cell, track
