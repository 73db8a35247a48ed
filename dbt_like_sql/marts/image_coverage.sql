-- One row per analysed group: how many of its photos have visual features that can be compared.
-- section: images
-- key: group_id
-- column photo_count: Photos in the pool.
-- column described_photo_count: Photos with features in the group's space. The rest take no part
--   in the visual relation, and keep their place in the themes.
-- column other_space_photo_count: Photos whose features are in another space, and so go unused.
-- column coverage: The described share of the pool, from 0 to 1. NULL for an empty pool.
-- column space: The space of features that most of the group's photos are in.
-- check: described_photo_count + other_space_photo_count <= photo_count
with spaces as (
    select group_id, space, count(*) as photo_count
    from pool_photos join visual_features using (photo_id)
    group by group_id, space
),
commonest as (
    select
        group_id,
        first(space order by photo_count desc, space desc) as space,
        max(photo_count) as described,
        sum(photo_count) - max(photo_count) as others
    from spaces
    group by group_id
)
select
    groups.group_id,
    groups.photo_count,
    coalesce(described, 0) as described_photo_count,
    coalesce(others, 0)::bigint as other_space_photo_count,
    coalesce(described, 0) / nullif(groups.photo_count, 0) as coverage,
    commonest.space
from groups left join commonest using (group_id)
where groups.is_partition
