-- What the workspace holds: each source's posts, time span, authors and share with hashtags.
select
    source,
    count(*) as posts,
    count(*) filter (is_imported) as imported,
    min(created_at) as first_at,
    max(created_at) as last_at,
    count(distinct author) as authors,
    round(count(*) filter (len(tags) > 0) / count(*), 3) as share_tagged
from posts
group by source
order by posts desc, source
