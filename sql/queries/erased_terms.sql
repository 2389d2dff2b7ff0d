-- One row per term of `shown` that an erased post held.
select term
from shown
where md5_number_lower(term) in (select unnest(term_hashes) from erasures where is_claimed)
