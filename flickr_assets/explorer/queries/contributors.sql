select group_id, rank, user_id, user_name, photo_count, round(photo_share, 4) as photo_share, is_lapsed
from group_contributors left join users using (user_id)
where rank <= 12 and $rows
order by group_id, rank
