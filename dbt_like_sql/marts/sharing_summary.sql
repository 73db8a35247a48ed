-- One row per basis, kind of account and measure, over users who share: Negoescu's table 1.
-- section: sharing
-- key: basis, account, measure
-- column account: `pro`, `free`, or `all`, which includes users whose status is unknown.
-- column measure: A column of `user_sharing`.
-- column user_count: Users for whom the measure is known.
-- column mean: Its mean; NULL where the basis cannot tell it.
-- column median: Its median.
-- column paper_mean: The mean in the paper's table 1.
-- column paper_median: The median in the paper's table 1.
with paper (measure, means, medians) as (
    values
        ('photo_count', [450.1, 220.3, 382.2], [500, 181, 500]),
        ('shared_photo_count', [127.3, 56.75, 106.4], [71, 25, 50]),
        ('group_count', [60.07, 24.74, 49.62], [23, 6, 16]),
        ('sharing_ratio', [0.294, 0.3, 0.296], [0.172, 0.171, 0.171]),
        ('gamma', [3.3, 2.5, 3.1], [1.7, 1.3, 1.5]),
        ('pi', [9.9, 8.7, 9.6], [5.4, 4.5, 5.1])
),

accounts (account, place, for_pro) as (values ('pro', 1, true), ('free', 2, false), ('all', 3, null)),

measured as (
    select
        basis,
        account,
        measure,
        means[place]::double as paper_mean,
        medians[place]::double as paper_median,
        case when for_pro is null or is_pro = for_pro then
            case measure
                when 'photo_count' then case when sharing_ratio is not null then photo_count end
                when 'shared_photo_count' then shared_photo_count
                when 'group_count' then group_count
                when 'sharing_ratio' then sharing_ratio
                when 'gamma' then gamma
                when 'pi' then pi
            end
        end as amount
    from user_sharing, accounts, paper
    where share_count > 0
)

select
    basis, account, measure,
    count(amount) as user_count,
    round(avg(amount), 10) as mean,
    median(amount) as median,
    paper_mean, paper_median
from measured
group by basis, account, measure, paper_mean, paper_median
