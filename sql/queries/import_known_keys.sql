-- One row per stored post that has a key of `arrived`.
select source, id, is_imported
from posts
semi join arrived using (source, id)
