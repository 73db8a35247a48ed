-- One row per split, training share and method: means and standard deviations over groups, as in
--   tables 2 and 3 of Lin et al. Features and F/T cover only the groups that have visual features.
-- section: tag_prediction
-- key: split, train_share, method
-- column group_count: Groups in which the method was scored.
-- column s_at_10: Mean S@10 over the groups.
-- column s_at_10_sd: Its standard deviation; NULL with one group.
-- column p_at_10: Mean P@10 over the groups.
-- column p_at_10_sd: Its standard deviation; NULL with one group.
-- column mrr: Mean MRR over the groups.
-- column mrr_sd: Its standard deviation; NULL with one group.
-- column ndcg: Mean NDCG over the groups.
-- column ndcg_sd: Its standard deviation; NULL with one group.
-- check: ndcg between 0 and 1
-- check: p_at_10 <= s_at_10 and mrr <= s_at_10
select
    split,
    train_share,
    method,
    count(*) as group_count,
    avg(s_at_10 order by group_id) as s_at_10,
    stddev_samp(s_at_10 order by group_id) as s_at_10_sd,
    avg(p_at_10 order by group_id) as p_at_10,
    stddev_samp(p_at_10 order by group_id) as p_at_10_sd,
    avg(mrr order by group_id) as mrr,
    stddev_samp(mrr order by group_id) as mrr_sd,
    avg(ndcg order by group_id) as ndcg,
    stddev_samp(ndcg order by group_id) as ndcg_sd
from tag_prediction_metrics
group by split, train_share, method
