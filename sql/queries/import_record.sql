-- Notes how each of these tables was read, unless that is known.
insert into imports
select distinct source, $options from unnest($sources::text[]) as listed (source)
anti join imports using (source)
