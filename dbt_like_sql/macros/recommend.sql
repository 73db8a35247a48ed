-- Groups for a user or a photo. `flickr-assets recommend` prints these macros' rows.

-- Every group with a known member, as one user sees it. `member_overlap` is the share of the members
-- of the user's groups who also share with it, averaged over those groups.
create or replace macro group_affinities(sharer_id) as table
with members as (
    select distinct group_id, user_id
    from pool_photos join photos using (photo_id)
    where user_id is not null
),
sizes as (select group_id, count(*) as member_count from members group by group_id),
own as (select group_id, member_count from members join sizes using (group_id) where user_id = sharer_id),
neighbours as (
    select user_id, sum(1 / member_count) / (select count(*) from own) as closeness
    from members join own using (group_id)
    group by user_id
),
overlaps_by_group as (
    select group_id, sum(closeness) as member_overlap
    from members join neighbours using (user_id)
    group by group_id
)
select
    group_id,
    group_id in (select group_id from own) as is_own,
    coalesce(member_overlap, 0) as member_overlap,
    -- Popularity decides where there is no overlap to go by.
    ln(coalesce(member_overlap, 0) + 0.1 * member_count / (select count(distinct user_id) from members))
        as affinity
from sizes left join overlaps_by_group using (group_id);

-- Groups that a user does not share with yet, by common members and by likeness of topics.
create or replace macro recommend_for_user(sharer_id) as table
with likenesses as (
    select group_id, sum(sqrt(coalesce(own.probability, 0) * group_topics.probability)) as topic_likeness
    from group_topics left join (from user_topics where user_id = sharer_id) as own using (topic)
    where sharer_id in (select user_id from user_topics)
    group by group_id
),
scores as (
    select *, round(affinity + 0.5 * coalesce(topic_likeness, 0), 6) as score
    from group_affinities(sharer_id) left join likenesses using (group_id)
    where not is_own and sharer_id in (select user_id from photos)
)
select
    row_number() over (order by score desc, group_id) as rank,
    group_id, name, score, member_overlap, topic_likeness
from scores join groups using (group_id)
order by rank;

-- Groups that a photo is not in yet, by the search points of its tags and by its owner's habits.
create or replace macro recommend_for_photo(wanted_id) as table
with matches as (
    select group_id, sum(points)::integer as points
    from search_scores
    where word in (select tag from photo_tags where photo_id = wanted_id)
    group by group_id
),
habits as (from group_affinities((select user_id from photos where photo_id = wanted_id))),
scores as (
    select
        group_id,
        coalesce(points, 0) as points,
        coalesce(is_own, false) as is_owners_group,
        round(
            coalesce(points, 0) / 100
            + if(is_own, 2, 0)
            + 0.3 * coalesce(affinity, (select min(affinity) from habits), 0),
            6
        ) as score
    from matches full join habits using (group_id)
    where wanted_id in (select photo_id from photos)
        and group_id not in (select group_id from pool_photos where photo_id = wanted_id)
)
select
    row_number() over (order by score desc, group_id) as rank,
    group_id, name, score, points, is_owners_group
from scores join groups using (group_id)
order by rank;
