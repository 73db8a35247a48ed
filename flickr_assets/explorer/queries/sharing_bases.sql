select basis, count(*) as user_count, count(*) filter (share_count > 0) as sharer_count
from user_sharing
group by basis
order by basis <> 'contexts', basis <> 'memberships', user_count desc, basis
