-- One row per user who owns a known photo, or who was crawled.
-- section: photos
-- key: user_id
with owners as (
    select user_id, user_name, max(observed_at) as observed_at from merged_photos group by all
),

records as (
    select user_id, user_name, is_pro, route, observed_at from crawled_users
    union all
    select user_id, user_name, null, null, observed_at from owners where user_id is not null
)

select
    user_id,
    arg_max(user_name, (observed_at, user_name)) as user_name,
    arg_max(is_pro, (observed_at, is_pro)) as is_pro,
    arg_max(route, (observed_at, route)) as route
from records
group by user_id
