-- One row per analysed group and month in which it got photos.
-- section: group_admin
-- key: group_id, month
-- column month: The month's first day.
-- column photo_count: Photos dated in the month.
-- column owner_count: Members who posted in it.
-- column newcomer_count: Members who posted for the first time.
-- column last_seen_count: Members who have not posted since.
with members_months as (
    select group_id, user_id, clock, date_trunc('month', posted_at)::date as month, count(*) as photo_count
    from group_posts
    where posted_at is not null
    group by all
),

marked as (
    select
        *,
        month = min(month) over (partition by group_id, user_id) as is_first,
        month = max(month) over (partition by group_id, user_id) as is_last
    from members_months
)

select
    group_id, month, clock,
    sum(photo_count) as photo_count,
    count(user_id) as owner_count,
    count(user_id) filter (is_first) as newcomer_count,
    count(user_id) filter (is_last) as last_seen_count
from marked
group by group_id, month, clock
