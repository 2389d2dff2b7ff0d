create table topic_words (
    topic text not null,
    version integer not null,
    word text not null,
    rarity double not null,
    weight double not null
);

comment on table topic_words is 'One row per topic version and word: the trained classifier, as plain numbers.';
comment on column topic_words.topic is 'The topic''s name.';
comment on column topic_words.version is 'The topic''s version.';
comment on column topic_words.word is 'A word, as the tokenizer gives it.';
comment on column topic_words.rarity is 'Its inverse document frequency in the training posts.';
comment on column topic_words.weight is 'Its coefficient in the logistic regression; positive is on topic.';
