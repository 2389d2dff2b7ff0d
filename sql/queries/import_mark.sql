-- Brings the posts of `arrived`, which a replay or the collector stored, among the imported ones.
update posts
set is_imported = true
from arrived
where posts.source = arrived.source and posts.id = arrived.id
