select
    topic, label, round(prevalence, 4) as prevalence, group_count,
    round(map_x, 4) as map_x, round(map_y, 4) as map_y
from topics
order by topic
