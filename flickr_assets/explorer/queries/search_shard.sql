with scores as (
    select word, list([place, points, topic_points, tag_points, name_points] order by place) as scores
    from search_scores join group_places using (group_id)
    where word between $first and $last
    group by word
),
senses as (
    select tag as word, list([topic, topic_probability] order by topic) as senses
    from topic_tags
    where tag between $first and $last
    group by tag
)
select to_json(list(
    json_array(word, is_in_topics, group_count, coalesce(scores, []), coalesce(senses, []))
    order by word
))
from search_words left join scores using (word) left join senses using (word)
where word between $first and $last
