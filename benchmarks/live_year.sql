-- Fills the live run with the posts numbered FIRST up to LAST, their texts taken from `pool`.
create or replace temp macro moment(n) as $START + to_microseconds(n * 3600000000 // $KEPT);

create or replace temp table generated as
select
    'at://did:plc:' || n % 999983 || '/app.bsky.feed.post/' || n as id,
    'did:plc:' || n % 999983 as author,
    moment(n) as created_at,
    date_trunc('hour', moment(n)) as window_start,
    n % $KEPT * $SAMPLED % $KEPT < $SAMPLED as is_sampled,
    text,
    on_topic
from range($FIRST, $LAST) as numbers (n)
join pool on n % 100000 = pool.place
order by n;

insert into posts by name
select id, 'bluesky' as source, created_at, text, 'en' as lang, author, []::text[] as tags
from generated;

insert into samples
select 'live', window_start, 'bluesky', id, created_at, 30 from generated where is_sampled;

insert into verdicts
select 'live', 'news', window_start, 'bluesky', id, created_at, on_topic, on_topic::real, 1
from generated where is_sampled;

insert into matches
select 'live', 'news', window_start, 'bluesky', id, created_at, ['word1'], 1, on_topic, on_topic::real, 1
from generated where not is_sampled;

create or replace temp table hours as
select 'live' as run, 'news' as topic, moment(n) as window_start, moment(n + $KEPT) as window_end
from range($FIRST, $LAST, $KEPT) as numbers (n);

insert into keywords by name
select run, topic, window_start, 'word' || rank as keyword, rank
from hours, range(1, 101) as ranks (rank)
order by window_start;

insert into selections by name
select *, 'auto' as method, 100 as max_keywords, window_start as chosen_for, $DETAIL as detail, '' as rules
from hours;

insert into windows by name
select
    *, 100 as keywords, $KEPT - $SAMPLED as tracked, 300 as on_topic, $SAMPLED as sampled,
    300 as sampled_on_topic, 0.9 as recall, 0.8 as recall_low, 0.95 as recall_high,
    30 as estimated_missed, 30 as sample_weight, '' as evidence
from hours
