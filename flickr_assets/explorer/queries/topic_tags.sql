select topic, rank, tag, round(probability, 5) as probability
from topic_tags
where rank <= 12 and $rows
order by topic, rank
