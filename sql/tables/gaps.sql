create table gaps (
    run text not null,
    source text not null,
    gap_start timestamptz not null,
    gap_end timestamptz not null,
    cause text not null,
    missed bigint,
    refilled boolean not null
);

comment on table gaps is 'One row per outage.';
comment on column gaps.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column gaps.source is 'The source that was out.';
comment on column gaps.gap_start is 'When the outage began.';
comment on column gaps.gap_end is 'When it ended.';
comment on column gaps.cause is 'What happened.';
comment on column gaps.missed is 'How many posts were missed, where the platform says.';
comment on column gaps.refilled is 'Whether its posts were fetched afterwards.';
