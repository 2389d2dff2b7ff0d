create table topics (
    topic text not null,
    version integer not null,
    created_at timestamptz not null,
    status text not null,
    kind text not null,
    definition json not null,
    quality json not null,
    fingerprint text not null,
    intercept double,
    intercept_from_labels double,
    lift_weight double,
    literals text[],
    model blob
);

comment on table topics is 'One row per version of a topic. The highest version is the one in use.';
comment on column topics.topic is 'The topic''s name.';
comment on column topics.version is 'Counts up whenever the classifier changes; `topic_version` elsewhere refers to it.';
comment on column topics.created_at is 'When this version was made.';
comment on column topics.status is '`followed`; `paused`, which live collection skips; or `removed`. The same for all of a topic''s versions.';
comment on column topics.kind is 'What the topic started from: examples, match, words, describe, model or function.';
comment on column topics.definition is 'The names, words, sentence, model file or function that the user gave.';
comment on column topics.quality is 'What it was trained on, and its cross-validated precision and recall where it has labels.';
comment on column topics.fingerprint is 'A hash of everything that decides its verdicts.';
comment on column topics.intercept is 'The log-odds of a post with none of the words in `topic_words`; null for a model or function.';
comment on column topics.intercept_from_labels is 'The part of the intercept that is due to labels.';
comment on column topics.lift_weight is 'The coefficient of the highest `topic_words.lift` in a post.';
comment on column topics.literals is 'Words that are matched as they are, because too few posts held them to learn their weight.';
comment on column topics.model is 'A copy of the file given to `--model`.';
