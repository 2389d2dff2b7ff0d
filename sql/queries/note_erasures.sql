-- Records, without their text, what must still be cleared from the disk for the `erased` posts.
insert into erasures (created_at, text_hash, term_hashes)
select created_at, md5_number_lower(text), list_transform(terms, lambda term: md5_number_lower(term))
from erased
