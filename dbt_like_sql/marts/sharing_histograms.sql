-- One row per bin of Negoescu's figures 2, 3, 4, 6, 7 and 8. Empty bins are left out.
-- section: sharing
-- key: figure, measure, basis, bin_start
-- column figure: The figure's number in the paper.
-- column measure: What is counted along the axis.
-- column basis: As in `user_sharing`. For figure 2: `reported` by Flickr, or `observed` in the data here.
-- column bin_start: The bin's lower edge, included. Counts go in powers of two, and shares in twentieths.
-- column bin_end: Its upper edge, which only the last twentieth includes.
-- column item_count: Groups in the bin for figure 2, and users for the others.
with counts (figure, measure, basis, amount) as (
    select 2, 'member_count', 'reported', reported_member_count from groups
    union all select 2, 'photo_count', 'reported', reported_photo_count from groups
    union all select 2, 'member_count', 'observed', owner_count from groups
    union all select 2, 'photo_count', 'observed', photo_count from groups
    union all select 3, 'shared_photo_count', basis, shared_photo_count from user_sharing
    union all select 6, 'group_count', basis, group_count from user_sharing
),

-- As whole numbers over one another, so that a share on a bin's edge falls on the right side of it.
shares (figure, measure, basis, part, whole) as (
    select 4, 'sharing_ratio', basis, shared_photo_count, photo_count from user_sharing where sharing_ratio > 0
    union all select 7, 'inverse_pi', basis, group_count, share_count from user_sharing
    union all select 8, 'inverse_gamma', basis, shared_photo_count, share_count from user_sharing
),

binned as (
    select
        figure, measure, basis,
        case when amount = 0 then 0 else pow(2, floor(log2(amount))) end as bin_start,
        case when amount = 0 then 1 else pow(2, floor(log2(amount)) + 1) end as bin_end
    from counts
    where amount >= 0
    union all
    select figure, measure, basis, least(20 * part // whole, 19) / 20, (least(20 * part // whole, 19) + 1) / 20
    from shares
    where whole > 0
)

select figure, measure, basis, bin_start, bin_end, count(*) as item_count
from binned
group by figure, measure, basis, bin_start, bin_end
