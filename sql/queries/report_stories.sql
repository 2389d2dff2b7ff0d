-- One row per topic and story worth following: those in the frame `shown` (topic, story, place),
-- and the $faded largest that faded in the range. `history` goes back to $history_from.
with recent as (
    from stories where run = $run and day between $history_from and $last_day
),

followed as (
    select
        topic,
        story,
        arg_max(label, day) as latest_label,
        arg_max(status, day) as latest_status,
        coalesce(sum(size), 0)::bigint as total_size,
        list({day: day, size: size, status: status} order by day) filter (event is not null) as history,
        first(related order by day desc) filter (len(related) > 0) as latest_related,
        first(
            case when status = 'split' then 'split from' when event is null then 'merged into' else 'took in' end
            order by day desc
        ) filter (len(related) > 0) as relation
    from recent
    group by topic, story
    having max(day) >= $first_day
),

chosen as (
    select followed.*, place, shown.label as shown_label
    from followed
    left join shown using (topic, story)
    where history is not null and (place is not null or latest_status = 'faded')
    qualify place is not null
        or row_number() over (partition by topic, place is null order by total_size desc, story) <= $faded
)

select
    topic, story, coalesce(shown_label, latest_label) as label, latest_status as status,
    total_size as size, history, relation, latest_related as related
from chosen
order by topic, history[1].day, place nulls last, total_size desc, story
