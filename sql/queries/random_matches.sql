-- Up to $count posts that a run tracked for a topic, in random order. $seed names the draw.
with drawn as (
    select distinct source, post_id as id, hash(source, post_id, $seed) as turn
    from matches
    where run = $run and topic = $topic
    order by turn, source, id
    limit $count
)

select source, id as post_id, text, lang
from drawn
join posts using (source, id)
where text <> ''
order by turn, source, id
