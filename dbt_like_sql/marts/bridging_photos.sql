-- One row per group and photo that belongs to two themes at the best K, with a membership of at
-- least 0.25 in each.
-- section: themes
-- key: group_id, photo_id
-- column theme: The photo's strongest theme.
-- column membership: P(theme | photo).
-- column other_theme: Its second strongest.
-- column other_membership: P(other_theme | photo).
-- check: other_membership <= membership
with best_memberships as (
    select group_id, k, photo_id, theme, membership, is_strongest
    from theme_photos
    semi join (select group_id, k from modularity_curves where is_best) using (group_id, k)
),

runners_up as (
    select group_id, photo_id, theme, membership
    from best_memberships
    where not is_strongest and membership >= 0.25
    qualify row_number() over (partition by group_id, photo_id order by membership desc, theme) = 1
)

select
    strongest.group_id,
    strongest.k,
    strongest.photo_id,
    strongest.theme,
    strongest.membership,
    runners_up.theme as other_theme,
    runners_up.membership as other_membership
from best_memberships as strongest
join runners_up using (group_id, photo_id)
where strongest.is_strongest
