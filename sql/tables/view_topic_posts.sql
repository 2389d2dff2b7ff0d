create view topic_posts as
with members as (
    select run, topic, source, post_id as id from matches where on_topic
    union
    select 'live', topic, source, post_id from verdicts where run = 'imported' and on_topic
)

select run, topic, source, id, created_at, text, lang, tags, author, repost_of
from members
join posts using (source, id)
union all
select 'live', 'all', source, id, created_at, text, lang, tags, author, repost_of
from posts
where is_imported;

comment on view topic_posts is 'One row per run, topic and tracked or imported post that is on that topic. Every imported post is also under the topic `all`.';
comment on column topic_posts.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column topic_posts.topic is 'The topic''s name, or `all`.';
comment on column topic_posts.source is 'As in `posts`.';
comment on column topic_posts.id is 'As in `posts`.';
comment on column topic_posts.created_at is 'As in `posts`.';
comment on column topic_posts.text is 'As in `posts`.';
comment on column topic_posts.lang is 'As in `posts`.';
comment on column topic_posts.tags is 'As in `posts`.';
comment on column topic_posts.author is 'As in `posts`.';
comment on column topic_posts.repost_of is 'As in `posts`.';
