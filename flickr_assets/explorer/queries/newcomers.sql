select group_id, user_id, user_name, first_posted_at, photo_count
from group_contributors left join users using (user_id)
where is_newcomer and $rows
qualify row_number() over (partition by group_id order by first_posted_at desc, user_id) <= 8
order by group_id, first_posted_at desc, user_id
