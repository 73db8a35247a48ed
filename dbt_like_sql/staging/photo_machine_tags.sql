-- One row per photo and machine tag.
-- section: photos
-- key: photo_id, tag
-- column tag: A machine tag, as namespace:predicate=value.
-- personal: tag
select photo_id, unnest(machine_tags) as tag from merged_photos
