select group_id, k, theme, rank, credited.* exclude (uploaded_at)
from typical_photos join $credited_photos as credited using (photo_id)
where rank <= 6 and $rows
order by group_id, k, theme, rank
