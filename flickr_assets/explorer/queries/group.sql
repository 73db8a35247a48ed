select
    group_id, name, origin, groups.photo_count, groups.owner_count, reported_member_count,
    best_k, has_structure, described_photo_count, is_truncated, ending, crawled_at,
    reported_count, distinct_count, first_month, last_month, clock,
    group_id in (select group_id from group_tags) as has_tags,
    half_owner_count, round(top_ten_share, 3) as top_ten_share, newcomer_count, lapsed_count,
    reason as skip_reason, coalesce(has_failed, false) as has_failed
from groups
left join (select group_id, k as best_k from modularity_curves where is_best) using (group_id)
left join group_structure using (group_id)
left join image_coverage using (group_id)
left join pool_completeness using (group_id)
left join group_concentration using (group_id)
left join (
    select group_id, min(month) as first_month, max(month) as last_month, min(clock) as clock
    from group_activity
    group by group_id
) using (group_id)
left join (
    select group_id, min(reason) as reason, bool_or(error is not null) as has_failed
    from result_lineage
    where asset in ('feature_matrices', 'factorizations', 'modularity_curves', 'themes')
    group by group_id
) using (group_id)
where $rows
