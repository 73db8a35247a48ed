select
    (select count(*) from groups where is_partition) as group_count,
    (select count(*) from photos) as photo_count,
    (select count(*) from users) as user_count,
    (select count(*) from themes where is_best) as theme_count,
    (select count(*) from topics) as topic_count
