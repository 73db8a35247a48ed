-- Members' photo counts add up to their pool's photos with a known owner.
-- table: group_contributors
select group_id, count(user_id) as photo_count from group_photos group by group_id having count(user_id) > 0
except
select group_id, sum(photo_count) from group_contributors group by group_id
