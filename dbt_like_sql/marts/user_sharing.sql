-- One row per user: how they share photos with groups (Negoescu, section 4.2). Read it with `basis`.
-- section: sharing
-- key: user_id
-- column photo_count: The user's photos: their latest 500 if they were crawled, else only those seen in
--   pools or files, which is a lower bound.
-- column shared_photo_count: Those of the photos that are in at least one group.
-- column group_count: Distinct groups that hold any of them.
-- column share_count: Sharing instances: pairs of a photo and a group.
-- column sharing_ratio: Shared photos over all photos. NULL unless the user was crawled, since pools do
--   not show unshared photos.
-- column gamma: γ, photo recycling: sharing instances over shared photos.
-- column pi: π, group loyalty: sharing instances over distinct groups.
-- column basis: What the row rests on. `contexts`: every photo's groups, as in the paper. `memberships`:
--   the groups that the user belongs to, which misses invited photos. `pools`: only the pools held
--   here. `files`: only files or splits standing in for groups. `pools_and_files`: both.
-- column sharer_class: `none`, `moderate` (under 5 groups), `average`, or `extreme` (100 or more).
-- check: shared_photo_count <= photo_count and shared_photo_count <= share_count
-- check: gamma between 1 and group_count and pi between 1 and shared_photo_count
with counted_photos as (
    select user_id, photo_id from crawled_streams join users using (user_id) where route is not null
    union
    select user_id, photo_id from photos join users using (user_id) where route is null
),

collections as (
    select user_id, count(*) as photo_count from counted_photos group by user_id
),

shares as (
    select
        user_id,
        count(distinct photo_id) as shared_photo_count,
        count(distinct group_id) as group_count,
        count(*) as share_count,
        count(*) filter (origin in ('file', 'split')) as file_share_count
    from counted_photos
    join pool_photos using (photo_id)
    join groups using (group_id)
    join users using (user_id)
    -- A crawled user's figures are about Flickr, where a file is not a group.
    where route is null or origin not in ('file', 'split')
    group by user_id
)

select
    user_id,
    coalesce(collections.photo_count, 0) as photo_count,
    coalesce(shares.shared_photo_count, 0) as shared_photo_count,
    coalesce(shares.group_count, 0) as group_count,
    coalesce(shares.share_count, 0) as share_count,
    case
        when route is not null then coalesce(shares.shared_photo_count, 0) / collections.photo_count
    end as sharing_ratio,
    shares.share_count / shares.shared_photo_count as gamma,
    shares.share_count / shares.group_count as pi,
    case
        when route is not null then route
        when file_share_count = 0 then 'pools'
        when file_share_count = shares.share_count then 'files'
        else 'pools_and_files'
    end as basis,
    is_pro,
    case
        when shares.group_count is null then 'none'
        when shares.group_count < 5 then 'moderate'
        when shares.group_count < 100 then 'average'
        else 'extreme'
    end as sharer_class
from users
left join collections using (user_id)
left join shares using (user_id)
where route is not null or shares.share_count is not null
