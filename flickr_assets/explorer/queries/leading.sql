with listed as (
    select group_id, k, theme, $feature as feature, rank, photo_count from $listed where $rows
),
likely as (
    select group_id, k, theme, $feature as feature, round(membership::double, 2) as membership
    from $strengths
    where $rows
    qualify membership >= 0.1
        and row_number() over (partition by group_id, k, theme order by probability desc, $feature) <= 20
)
select group_id, k, theme, feature, $name as name, rank, photo_count, membership
from listed full join likely using (group_id, k, theme, feature)
order by group_id, k, theme, rank, feature
