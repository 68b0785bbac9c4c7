-- One row a track played in a cell, which is one day in one region.
-- Listens are stored in order, so `heard` brings each track's together in a list, without the
-- duplicates. An entry is null unless it is its listener's first.
select
    cell,
    track,
    len(listens) as plays,  -- Summers and Popp, eq. 1
    list_count(listens) as listeners  -- Summers and Popp, eq. 4
from heard
-- All of a track's plays in a region can be duplicates of plays in another.
where plays > 0
