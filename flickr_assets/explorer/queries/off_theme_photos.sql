select group_id, rank, round(fit::double, 3) as fit, credited.* exclude (uploaded_at)
from off_theme_photos join $credited_photos as credited using (photo_id)
where $rows
qualify row_number() over (partition by group_id order by rank) <= 6
order by group_id, rank
