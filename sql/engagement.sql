-- One row a track played in a cell, which is one day in one region.
-- Plays are stored in order, so `plays` brings each track's together: its lists have a 1 for each
-- play that is a listen and no duplicate, and for each listener's first.
select
    cell,
    track,
    list_sum(is_listen)::bigint as plays,  -- Summers and Popp, eq. 1
    list_sum(is_first)::bigint as listeners  -- Summers and Popp, eq. 4
from plays
