-- One row per topic and each of its $most leading stories in a range of days: the story's totals,
-- and its event on the day that it was largest. One day keeps its events' own ranks. Over several,
-- a story leads by how far it rose above its usual volume, discounted for copies and low rank.
with in_range as (
    -- Until its day is linked to the one before, an event is a story of its own.
    select * replace (coalesce(story, day || '/' || event) as story)
    from events
    where run = $run and day between $first_day and $last_day
),

totals as (
    select
        topic,
        story,
        first(day order by volume desc, day) as day,
        count(*) as days,
        sum(size)::bigint as total_size,
        sum(volume) as total_volume,
        bool_or(at_least) as is_floor,
        if($first_day = $last_day, min(rank), 0) as own_rank,
        max((volume - coalesce(usual, 0)) * texts / size / sqrt(rank)) as surprise,
        count(*) over (partition by topic) as out_of
    from in_range
    group by topic, story
),

leading_stories as (
    select *, row_number() over (partition by topic order by own_rank, surprise desc, story) as place
    from totals
    qualify place <= $most
),

curves as (
    select topic, story, list({day: day, curve: curve} order by day) as curves
    from in_range
    semi join leading_stories using (topic, story)
    group by topic, story
)

select
    topic, place, story, day, event, label, status, days, out_of, surprise,
    total_size as size, total_volume as volume, is_floor as at_least, curves,
    size as peak_size, volume as peak_volume, usual, texts, authors, growth, tags, words, sub_events
from leading_stories
join in_range using (topic, story, day)
join curves using (topic, story)
order by topic, place
