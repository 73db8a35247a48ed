select
    group_id, k, round(modularity, 4) as modularity,
    round(relational_modularity, 4) as relational_modularity, is_best
from modularity_curves
where $rows
order by group_id, k
