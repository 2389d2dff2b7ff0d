-- The same posts with what tells them apart, and the Mastodon posts that share a url with one.
select source, id, created_at, text, tags, url, is_imported
from posts
semi join arrived using (source, id)

union all

select source, id, created_at, text, tags, url, is_imported
from posts
semi join (select url from arrived where source = 'mastodon') using (url)
where source = 'mastodon'
