select group_id, month, clock, photo_count, owner_count, newcomer_count
from group_activity
where $rows
order by group_id, month
