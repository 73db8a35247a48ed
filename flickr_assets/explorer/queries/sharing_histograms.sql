select figure, measure, basis, bin_start, bin_end, item_count
from sharing_histograms
where $rows
order by all
