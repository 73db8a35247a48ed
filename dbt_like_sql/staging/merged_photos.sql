-- One row per photo, however many sources describe it. For each column a known value beats NULL, a crawl
--   beats an import, a later record beats an earlier one, and the greater value breaks a tie.
-- section: photos
-- internal: yes
-- column tags: Its distinct clean tags, sorted.
-- column machine_tags: Its distinct machine tags.
-- column observed_at: When it was last fetched or imported, in UTC.
with records as not materialized (
    select *, true as is_crawled from crawled_photos
    union all
    select *, false as is_crawled from imported_photos
),

repeated as materialized (
    select photo_id from records group by photo_id having count(*) > 1
),

-- Most photos have one record, and passing those by saves most of the time and memory.
merged as (
    select records.* exclude (is_crawled) from records anti join repeated using (photo_id)
    union all
    select
        photo_id,
        arg_max(user_id, (is_crawled, observed_at, user_id)) as user_id,
        arg_max(user_name, (is_crawled, observed_at, user_name)) as user_name,
        arg_max(title, (is_crawled, observed_at, title)) as title,
        arg_max(tags, (is_crawled, observed_at, tags)) as tags,
        arg_max(uploaded_at, (is_crawled, observed_at, uploaded_at)) as uploaded_at,
        arg_max(taken_at, (is_crawled, observed_at, taken_at)) as taken_at,
        arg_max(license, (is_crawled, observed_at, license)) as license,
        -- A crawl always asks for the place, so there NULL means that the owner removed it.
        arg_max_null(latitude, (is_crawled, observed_at, latitude, longitude))
            filter (is_crawled or latitude is not null) as latitude,
        arg_max_null(longitude, (is_crawled, observed_at, latitude, longitude))
            filter (is_crawled or latitude is not null) as longitude,
        arg_max(image_url, (is_crawled, observed_at, image_url)) as image_url,
        arg_max(is_public, (is_crawled, observed_at, not is_public)) as is_public,
        max(observed_at) as observed_at
    from records semi join repeated using (photo_id)
    group by photo_id
)

select
    photo_id, user_id, user_name, title, uploaded_at, taken_at, license, latitude, longitude,
    image_url, is_public, observed_at,
    clean_tags(coalesce(tags, '')) as tags,
    clean_machine_tags(coalesce(tags, '')) as machine_tags
from merged
