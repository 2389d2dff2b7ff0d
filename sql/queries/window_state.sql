-- One row: all that a window's score depends on, with posts reduced to a count and a hash.
select
    (
        select list(keyword order by rank) from keywords
        where run = $run and topic = $topic and window_start = $window_start
    ) as keywords,
    (
        select max(budget) from selections
        where run = $run and topic = $topic and window_start = $window_start
    ) as budget,
    (
        select list([gap_start, gap_end] order by gap_start, gap_end) from gaps
        where run = $run and not refilled and gap_start < $window_end and gap_end > $window_start
    ) as outages,
    (
        select [count(*), sum(hash(post_id, weight))] from samples
        where run = $sample_run and window_start = $window_start
    ) as sample,
    (
        select [count(*), sum(hash(post_id, score))] from verdicts
        where run = $sample_run and topic = $topic and window_start = $window_start
    ) as verdicts,
    (
        select [count(*), sum(hash(post_id, keywords, chance, score))] from matches
        where run = $run and topic = $topic and window_start = $window_start
    ) as matches
