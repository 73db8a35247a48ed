-- One row per analysed group and each of the 100 others that share most members with it.
-- section: group_admin
-- key: group_id, other_group_id
-- column other_group_id: The other group.
-- column shared_member_count: Members with photos in both pools.
-- column shared_photo_count: Photos in both pools.
-- column member_jaccard: Shared members over the members of either.
-- column photo_jaccard: Shared photos over the photos of either.
-- check: member_jaccard <= 1 and photo_jaccard <= 1
with pairs as (
    select ours.group_id, theirs.group_id as other_group_id, 1 as member_count, 0 as photo_count
    from group_contributors ours join group_contributors theirs using (user_id)
    union all
    select ours.group_id, theirs.group_id, 0, 1
    from group_photos ours join group_photos theirs using (photo_id)
),

counted as (
    select
        group_id, other_group_id,
        sum(member_count) as shared_member_count,
        sum(photo_count) as shared_photo_count
    from pairs
    where group_id <> other_group_id
    group by group_id, other_group_id
)

select
    counted.group_id, other_group_id, shared_member_count, shared_photo_count,
    shared_member_count / nullif(ours.owner_count + theirs.owner_count - shared_member_count, 0) as member_jaccard,
    shared_photo_count / (ours.photo_count + theirs.photo_count - shared_photo_count) as photo_jaccard
from counted
join groups ours on ours.group_id = counted.group_id
join groups theirs on theirs.group_id = other_group_id
qualify row_number() over (
    partition by counted.group_id order by shared_member_count desc, shared_photo_count desc, other_group_id
) <= 100
