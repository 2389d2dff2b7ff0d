-- Up to $count posts of a run's stream, in random order: its samples, drawn by their weight, and
-- for the live run the imported posts. $seed names the draw.
with stream as (
    select source, post_id as id, weight from samples where run = $sample_run
    union all
    select source, id, 1.0 from posts where is_imported and $sample_run = 'live'
),

drawn as (
    select source, id, min(-ln((hash(source, id, $seed) + 0.5) / 2 ** 64) / weight) as turn
    from stream
    group by source, id
    order by turn, source, id
    limit $count
)

select source, id as post_id, text, lang
from drawn
join posts using (source, id)
where text <> ''
order by turn, source, id
