select
    topic, null as group_id, label as name, round(map_x, 4) as map_x, round(map_y, 4) as map_y,
    round(prevalence, 4) as prevalence
from topics
union all (
    select main_topic, group_id, name, round(map_x, 4), round(map_y, 4), null
    from group_topic_profiles join groups using (group_id)
    order by is_partition desc, photo_count desc, group_id
    limit 1500
)
order by all
