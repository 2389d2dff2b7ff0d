-- With no budget every post waits for a verdict. Those that no keyword matched go once rejected.
delete from matches
where run = $run and topic = $topic and window_start = $window_start
    and not on_topic and len(keywords) = 0
