-- One row per text, other than a stored post, that may supply a keyword or a label.
select text from examples
union all
select text from labels
union all
select distinct topic || ' ' || definition::text from topics
union all
select settings::text from runs
