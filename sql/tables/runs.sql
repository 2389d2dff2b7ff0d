create table runs (
    run text not null,
    sample_run text not null,
    recording text not null,
    settings json not null,
    number integer not null
);

comment on table runs is 'One row per replay: a recording and a set of settings.';
comment on column runs.run is 'The name that the replay''s rows carry.';
comment on column runs.sample_run is 'The name that its rows in `samples` and `verdicts` carry. Replays that differ only in tracking share one sample.';
comment on column runs.recording is 'The name of the file that was replayed.';
comment on column runs.settings is 'The window, sampling and tracking settings.';
comment on column runs.number is 'Counts up, so the highest is the latest replay; 0 until the replay has finished.';
