-- One row per group.
-- section: photos
-- key: group_id
-- column name: The group's name; NULL where no source gave one.
-- column photo_count: Photos known to be in its pool.
-- column owner_count: Distinct owners of those photos.
-- column is_partition: Whether it is analysed by itself. A group met only through people's photos is not.
with records as (
    select *, true as is_crawled from crawled_groups
    union all
    select *, false as is_crawled from imported_groups
),

described as (
    select
        group_id,
        arg_max(name, (is_crawled, observed_at, name)) as name,
        arg_min(origin, list_position(['pool', 'file', 'split', 'seen'], origin)) as origin,
        arg_max(reported_member_count, (observed_at, reported_member_count)) as reported_member_count,
        arg_max(reported_photo_count, (observed_at, reported_photo_count)) as reported_photo_count
    from records
    group by group_id
),

counted as (
    select group_id, count(*) as photo_count, count(distinct user_id) as owner_count
    from pool_photos join photos using (photo_id)
    group by group_id
)

select
    group_id, name, origin, reported_member_count, reported_photo_count,
    coalesce(photo_count, 0) as photo_count,
    coalesce(owner_count, 0) as owner_count,
    origin <> 'seen' as is_partition
from described left join counted using (group_id)
