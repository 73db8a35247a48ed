select topic, rank, group_id, name, probability
from topic_experts join groups using (group_id)
where $rows
order by topic, rank
