select group_id, k, relation, theme, other_theme, round(probability::double, 3) as probability
from theme_links
where $rows
order by all
