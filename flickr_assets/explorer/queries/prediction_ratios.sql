with scores as (
    -- Each method against the baseline, on the groups that have both.
    from tag_prediction_metrics unpivot (score for metric in (s_at_10, p_at_10, mrr, ndcg))
),
baselines as (
    select group_id, split, train_share, metric, method as baseline, score as baseline_score
    from scores
    where method = (select if(bool_or(method = 'Features'), 'Features', 'Tags') from scores)
)
select
    split, train_share, metric, method, baseline, count(*) as group_count,
    round(sum(score) / nullif(sum(baseline_score), 0), 3) as ratio
from scores join baselines using (group_id, split, train_share, metric)
where $rows
group by all
order by all
