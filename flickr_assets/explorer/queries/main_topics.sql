select group_id, topic, label, round(probability, 3) as probability
from group_topics join topics using (topic)
where is_relevant and rank <= 3 and $rows
order by group_id, rank
