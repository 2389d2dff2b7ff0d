-- Marks as changed the live days that may hold a source's posts, in any time zone.
update days set evidence = ''
where run = 'live' and day in (
    select created_at::date + shift from posts, (values (-1), (0), (1)) as shifts (shift)
    where source = $source
)
