-- One row per imported post from $since up to $until that this version of the topic has not judged.
select source, id, created_at, text
from posts
anti join (
    select source, post_id as id
    from verdicts
    where run = 'imported' and topic = $topic and topic_version = $version
        and created_at >= $since and created_at < $until
) using (source, id)
where is_imported and created_at >= $since and created_at < $until
order by created_at, source, id
