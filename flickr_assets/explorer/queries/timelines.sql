select group_id, k, theme, label, clock, period, starts_at, theme_timelines.photo_count
from theme_timelines join themes using (group_id, k, theme)
where $rows
order by group_id, k, theme, starts_at
