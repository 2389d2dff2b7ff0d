-- Records, without their text, what must still be cleared from the disk for the `erased` posts.
insert into erasures
select
    post_hash(source, id),
    created_at,
    md5_number_lower(text),
    list_transform(terms, lambda term: md5_number_lower(term))
from erased
