select
    group_id, other_group_id, name, shared_member_count, shared_photo_count,
    round(member_jaccard, 3) as member_jaccard
from group_overlaps
join (select group_id as other_group_id, name from groups) using (other_group_id)
where $rows
qualify row_number() over (partition by group_id order by shared_member_count desc, other_group_id) <= 6
order by group_id, shared_member_count desc, other_group_id
