-- One row per analysed group and photo in it, dated by the clock that dates most of the group's photos.
-- section: group_admin
-- internal: yes
-- column clock: Which date is used: `added`, `uploaded` or `taken`.
-- column posted_at: The photo's date on that clock; NULL when unknown or impossible.
with possible as (
    -- Flickr opened in 2004, and the oldest photograph dates from 1826.
    select
        group_id,
        user_id,
        case when added_at between '2004-01-01' and current_date + 2 then added_at end as added_at,
        case when uploaded_at between '2004-01-01' and current_date + 2 then uploaded_at end as uploaded_at,
        case when taken_at between '1826-01-01' and current_date + 2 then taken_at end as taken_at
    from group_photos
),

clocks as (
    select
        group_id,
        case
            when count(coalesce(added_at, uploaded_at, taken_at)) = 0 then null
            when count(added_at) >= 0.9 * greatest(count(uploaded_at), count(taken_at)) then 'added'
            when count(uploaded_at) >= 0.9 * count(taken_at) then 'uploaded'
            else 'taken'
        end as clock
    from possible
    group by group_id
)

select
    group_id,
    user_id,
    clock,
    case clock when 'added' then added_at when 'uploaded' then uploaded_at else taken_at end as posted_at
from possible join clocks using (group_id)
