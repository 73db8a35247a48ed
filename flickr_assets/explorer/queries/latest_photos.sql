select group_id, credited.*
from pool_photos join $credited_photos as credited using (photo_id)
where $rows and group_id not in (select group_id from themes where is_best)
qualify row_number() over (
    partition by group_id order by coalesce(added_at, uploaded_at) desc, photo_id desc
) <= 12
order by group_id, coalesce(added_at, uploaded_at) desc, photo_id desc
