with sizes (measure, basis, amount) as (
    select 'member_count', 'reported', reported_member_count from groups
    union all select 'photo_count', 'reported', reported_photo_count from groups
    union all select 'member_count', 'observed', owner_count from groups
    union all select 'photo_count', 'observed', photo_count from groups
),
paper (measure, paper_mean, paper_median) as (
    values ('member_count', 317.9::double, 85), ('photo_count', 3191.3, 492)
)
select measure, basis, avg(amount) as mean, median(amount) as median, paper_mean, paper_median
from sizes join paper using (measure)
where amount is not null
group by all
order by all
