select basis, account, measure, user_count, mean, median, paper_mean, paper_median
from sharing_summary
where $rows
order by all
