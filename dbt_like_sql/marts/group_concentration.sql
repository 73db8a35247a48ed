-- One row per analysed group with known owners: how much of its pool comes from how few.
-- section: group_admin
-- key: group_id
-- column owner_count: Members with photos in the pool.
-- column top_owner_share: The largest contributor's share of the photos.
-- column top_ten_share: The ten largest contributors' share.
-- column half_owner_count: The fewest members who together hold half of the photos.
-- column effective_owner_count: The number of equal contributors that would be as concentrated: 1 / Σ share².
-- column gini: Gini's coefficient of members' photo counts: 0 when all are equal.
-- column newcomer_count: Newcomers, as in `group_contributors`. NULL without dates.
-- column lapsed_count: Lapsed posters, as in `group_contributors`. NULL without dates.
-- check: gini between 0 and 1
with ranked as (
    select
        *,
        sum(photo_count) over (partition by group_id order by rank) - photo_count as ahead_count,
        sum(photo_count) over (partition by group_id) as pool_count
    from group_contributors
)

select
    group_id,
    count(*) as owner_count,
    max(photo_share) as top_owner_share,
    sum(photo_count) filter (rank <= 10) / sum(photo_count) as top_ten_share,
    count(*) filter (2 * ahead_count < pool_count) as half_owner_count,
    pow(sum(photo_count), 2) / sum(photo_count * photo_count) as effective_owner_count,
    ((count(*) + 1) * sum(photo_count) - 2 * sum(rank * photo_count)) / (count(*) * sum(photo_count)) as gini,
    sum(is_newcomer::integer) as newcomer_count,
    sum(is_lapsed::integer) as lapsed_count
from ranked
group by group_id
