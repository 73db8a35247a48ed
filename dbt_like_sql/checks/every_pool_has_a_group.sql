-- Every pool belongs to a known group.
-- table: groups
select distinct group_id from pool_photos anti join groups using (group_id)
