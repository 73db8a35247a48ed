-- One row per analysed group and photo in it, with all that per-group assets read.
-- section: photos
-- internal: yes
-- key: group_id, photo_id
-- column features_digest: Changes with the photo's visual features, which makes its groups stale.
select
    group_id, photo_id, user_id, title, uploaded_at, added_at, taken_at, latitude, longitude, tags,
    visual_features.digest as features_digest
from pool_photos
join groups using (group_id)
join merged_photos using (photo_id)
left join visual_features using (photo_id)
where is_partition
