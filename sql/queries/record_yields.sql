-- Writes `yields` onto the keywords of one window.
update keywords
set actual_posts = yields.posts, actual_on_topic = yields.on_topic
from yields
where keywords.run = $run and keywords.topic = $topic and keywords.window_start = $window_start
    and keywords.keyword = yields.keyword
