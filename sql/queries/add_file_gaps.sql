-- Appends the gaps of `arrived` that no stored gap already covers.
insert into gaps by name
select arrived.*, $run as run, false as refilled
from arrived
anti join gaps as stored
    on stored.run = $run
    and stored.source = arrived.source
    and stored.cause = arrived.cause
    and stored.gap_start <= arrived.gap_start
    and stored.gap_end >= arrived.gap_end
