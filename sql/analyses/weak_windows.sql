-- Each topic's 20 windows that most surely had low recall, and where their posts were lost.
select
    run,
    topic,
    window_start,
    recall,
    recall_low,
    recall_high,
    lost_to_keywords,
    lost_to_budget,
    lost_to_outages
from windows
where recall is not null
qualify row_number() over (partition by run, topic order by recall_high, window_start) <= 20
order by run, topic, recall_high, window_start
