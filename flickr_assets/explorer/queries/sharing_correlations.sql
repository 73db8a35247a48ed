select basis, x_measure, y_measure, correlation, paper_correlation
from sharing_correlations
order by all
