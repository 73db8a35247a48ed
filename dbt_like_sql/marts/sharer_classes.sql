-- One row per basis and class of sharer (Negoescu, section 4.2).
-- section: sharing
-- key: basis, sharer_class
-- column user_count: Users in the class.
-- column user_share: Their share of the users with this basis.
-- column pro_share: The share with a paid account, among those whose status is known.
select
    basis,
    sharer_class,
    count(*) as user_count,
    count(*) / sum(count(*)) over (partition by basis) as user_share,
    avg(is_pro::integer) as pro_share
from user_sharing
group by basis, sharer_class
