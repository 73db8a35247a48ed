select group_id, k, theme, child_theme, photo_count
from theme_hierarchy
where $rows
order by all
