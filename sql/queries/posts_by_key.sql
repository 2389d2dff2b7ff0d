-- One row per stored post that `notices` names, or that reposts one and so repeats its text.
select source, id, created_at, text, tags from posts semi join notices using (source, id)
union
select source, id, created_at, text, tags
from posts semi join notices on posts.source = notices.source and repost_of = notices.id
