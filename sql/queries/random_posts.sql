-- Up to $count posts of a run's stream, in random order: its samples, drawn by their weight, and
-- for the live run the imported posts. $seed names the draw.
with stream as not materialized (
    select source, post_id as id, weight from samples where run = $sample_run
    union all
    select source, id, 1::double from posts where is_imported and $sample_run = 'live'
),

-- At least three times $count posts come before this turn. Sorting the others would cost far more.
cut as (
    select if(count(*) > 8 * $count, 4 * $count / count(*) / min(weight), 'infinity'::double) as last_turn
    from stream
),

turns as (
    select source, id, -ln((hash(source, id, $seed)::double + 0.5) / 2 ** 64) / weight as turn from stream
),

drawn as (
    select source, id, min(turn) as turn
    from turns
    where turn < (from cut)
    group by source, id
    order by turn, source, id
    limit $count
)

select source, id as post_id, text, lang
from drawn
join posts using (source, id)
where text <> ''
order by turn, source, id
