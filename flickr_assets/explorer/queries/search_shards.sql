select min(word), max(word)
from (
    select word, sum(2 + least(group_count, 100) + 20 * is_in_topics::integer) over (order by word) as size
    from search_words
)
group by size // $size
order by 1
