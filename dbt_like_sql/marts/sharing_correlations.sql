-- One row per basis and pair of measures: the two correlations of Negoescu's section 4.2.
-- section: sharing
-- key: basis, x_measure
-- column x_measure: A column of `user_sharing`.
-- column y_measure: The column that it is compared with.
-- column user_count: Users for whom both are known.
-- column correlation: Pearson's coefficient; NULL when either measure is unknown or constant.
-- column paper_correlation: The paper's value.
with pairs as (
    select
        basis, 'photo_count' as x_measure, 'sharing_ratio' as y_measure,
        photo_count as x, sharing_ratio as y, 0.1417::double as paper_correlation
    from user_sharing
    union all
    select basis, 'gamma', 'pi', gamma, pi, 0.2159 from user_sharing
)

select
    basis, x_measure, y_measure,
    count(x + y) as user_count,
    case when isfinite(corr(x, y)) then round(corr(x, y), 10) end as correlation,
    paper_correlation
from pairs
group by basis, x_measure, y_measure, paper_correlation
