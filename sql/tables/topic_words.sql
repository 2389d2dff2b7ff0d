create table topic_words (
    topic text not null,
    version integer not null,
    word text not null,
    rarity double not null,
    lift double not null,
    weight double not null,
    from_labels double not null
);

comment on table topic_words is 'One row per topic version and word: the trained classifier, as plain numbers.';
comment on column topic_words.topic is 'The topic''s name.';
comment on column topic_words.version is 'The topic''s version.';
comment on column topic_words.word is 'A word, as the tokenizer gives it, or ~ and the first or last five letters of one.';
comment on column topic_words.rarity is 'Its inverse document frequency in the training posts.';
comment on column topic_words.lift is 'Grows with how much commoner it is in the examples than in the stream; 0 unless they came from another stream.';
comment on column topic_words.weight is 'Its coefficient in the logistic regression; positive is on topic.';
comment on column topic_words.from_labels is 'The part of the weight that is due to labels.';
