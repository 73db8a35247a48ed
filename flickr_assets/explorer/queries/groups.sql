select
    group_id, name, is_partition, photo_count, owner_count, best_k,
    round(case
        when reported_count > 0 then least(1, distinct_count / reported_count)
        when reported_photo_count > 0 then least(1, photo_count / reported_photo_count)
    end, 4) as completeness,
    crawled_at::date as crawled_on, last_month
from groups
left join pool_completeness using (group_id)
left join (select group_id, k as best_k from modularity_curves where is_best) using (group_id)
left join (select group_id, max(month) as last_month from group_activity group by all) using (group_id)
where $rows
order by group_id
