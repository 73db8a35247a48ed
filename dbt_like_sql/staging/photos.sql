-- One row per photo.
-- section: photos
-- key: photo_id
select photo_id, user_id, title, uploaded_at, taken_at, license, latitude, longitude, image_url, is_public
from merged_photos
