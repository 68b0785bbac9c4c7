select
    rejects.source_id,
    loads.file,
    rejects.place,
    rejects.reason
from rejects
inner join loads on rejects.source_id = loads.source_id
