-- One row per group and photo in its pool.
-- section: photos
-- key: group_id, photo_id
with records as (
    select *, true as is_crawled from crawled_pools
    union all
    select *, false as is_crawled from imported_pools
)

select group_id, photo_id, arg_max(added_at, (is_crawled, observed_at, added_at)) as added_at
from records semi join photos using (photo_id)
group by group_id, photo_id
