select group_id, rank, similar_group_id as other_group_id, name, round(likeness, 3) as likeness
from similar_groups
join (select group_id as similar_group_id, name from groups) using (similar_group_id)
where rank <= 6 and $rows
order by group_id, rank
