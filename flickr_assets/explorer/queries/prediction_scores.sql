with paper (split, train_share, method, s_at_10, p_at_10, mrr, ndcg) as (
    -- The paper's values are tables 2 and 3 of Lin et al., on their own 120 groups.
    values
        ('random', 0.7, 'Features', 0.320, 0.050, 0.213, 0.077),
        ('random', 0.7, 'Tags', 0.712, 0.178, 0.566, 0.300),
        ('random', 0.7, 'F/T', 0.702, 0.174, 0.560, 0.295),
        ('random', 0.7, 'RSC', 0.767, 0.251, 0.628, 0.400),
        ('random', 0.9, 'Features', 0.325, 0.050, 0.213, 0.076),
        ('random', 0.9, 'Tags', 0.700, 0.176, 0.566, 0.299),
        ('random', 0.9, 'F/T', 0.693, 0.173, 0.560, 0.293),
        ('random', 0.9, 'RSC', 0.755, 0.249, 0.628, 0.397)
)
from (
    select 'here' as source, * from tag_prediction_summary
    union all by name
    select 'paper' as source, 120 as group_count, * from paper
)
where $rows
order by source, split, train_share, method
