select relevant_topic_count, count(*) as group_count
from group_topic_profiles
group by all
order by all
