select
    -- Points that agree in their first two digits are merged.
    figure, basis,
    round(x, 1 - floor(log10(greatest(x, 0.1)))::integer) as x,
    round(y, 1 - floor(log10(greatest(y, 0.1)))::integer) as y,
    sum(user_count)::bigint as user_count
from sharing_points
where $rows
group by all
order by all
