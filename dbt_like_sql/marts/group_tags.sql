-- One row per group and tag: the group's bag of tags (Negoescu, section 5.2).
-- section: topics
-- key: group_id, tag
-- column photo_count: Photos in the pool that have the tag.
-- column owner_count: Distinct owners of those photos.
with owners_tags as (
    select group_id, user_id, tag, count(*) as photo_count
    from (select group_id, user_id, unnest(tags) as tag from pool_photos join merged_photos using (photo_id))
    group by group_id, user_id, tag
)

select group_id, tag, sum(photo_count) as photo_count, count(user_id) as owner_count
from owners_tags
group by group_id, tag
