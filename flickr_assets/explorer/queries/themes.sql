select
    group_id, k, theme, branch, label, photo_count, owner_count,
    round(top_owner_share, 3) as top_owner_share, active_from, active_until, parent_theme,
    round(stability, 3) as stability
from themes
where $rows
order by group_id, k, branch
