-- One row per photo and tag. Machine tags are in `photo_machine_tags`.
-- section: photos
-- key: photo_id, tag
select photo_id, unnest(tags) as tag from merged_photos
