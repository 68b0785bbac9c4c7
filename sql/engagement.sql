-- One row a track played in a cell, which is one day in one region.
-- Plays are stored in order, so `plays` brings each track's together, in lists with a place for
-- each play. `listens` is null for a duplicate, and `first_listens` for all but a listener's first.
select
    cell,
    track,
    list_count(listens) as plays,  -- Summers and Popp, eq. 1
    list_count(first_listens) as listeners  -- Summers and Popp, eq. 4
from plays
