-- One row per distinct point of Negoescu's scatter plots, figures 5 and 9.
-- section: sharing
-- key: figure, basis, x, y
-- column figure: The figure's number in the paper.
-- column x: The user's photos in figure 5, and γ in figure 9.
-- column y: The sharing ratio in figure 5, and π in figure 9.
-- column user_count: Users at this point.
with points (figure, basis, x, y) as (
    select 5, basis, photo_count, sharing_ratio from user_sharing
    union all
    select 9, basis, gamma, pi from user_sharing
)

select figure, basis, x, y, count(*) as user_count
from points
where y is not null
group by figure, basis, x, y
