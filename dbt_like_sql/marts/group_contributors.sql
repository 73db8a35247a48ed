-- One row per analysed group and member who has photos in its pool.
-- section: group_admin
-- key: group_id, user_id
-- column rank: The member's place by number of photos, from 1. Ties go by id.
-- column photo_count: The member's photos in the pool.
-- column photo_share: Their share of the pool's photos that have a known owner.
-- column first_posted_at: The date of the member's first photo.
-- column last_posted_at: The date of the member's latest photo.
-- column is_newcomer: Whether the first photo came within 90 days of the group's latest. NULL without dates.
-- column is_lapsed: Whether the latest photo came over a year before the group's latest. NULL without dates.
with members as (
    select
        group_id, user_id, clock,
        count(*) as photo_count,
        min(posted_at) as first_posted_at,
        max(posted_at) as last_posted_at
    from group_posts
    where user_id is not null
    group by group_id, user_id, clock
),

latest as (
    select group_id, max(posted_at) as latest_at from group_posts group by group_id
)

select
    group_id,
    user_id,
    row_number() over (partition by group_id order by photo_count desc, user_id) as rank,
    photo_count,
    photo_count / sum(photo_count) over (partition by group_id) as photo_share,
    clock,
    first_posted_at,
    last_posted_at,
    first_posted_at > latest_at - interval 90 day as is_newcomer,
    last_posted_at < latest_at - interval 365 day as is_lapsed
from members join latest using (group_id)
