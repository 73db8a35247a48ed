-- Every photo that Flickr reports for a followed group's pool was fetched.
-- table: pool_completeness
-- severity: warn
select group_id, reported_count, distinct_count, ending
from pool_completeness
where is_followed and is_truncated
