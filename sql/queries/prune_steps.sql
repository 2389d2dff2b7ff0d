-- Forgets the fingerprints of live windows before $before, which are never computed again.
delete from steps
where run = 'live' and try_cast(regexp_extract(step, 'window_start=(.*)$', 1) as timestamptz) < $before
