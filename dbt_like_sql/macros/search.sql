-- Group search (Negoescu, sections 6.2 and 6.3). `flickr-assets search` prints these macros' rows.

-- The words of a query. Neighbours that make a tag, as "New York" makes newyork, are joined.
-- What search does not know comes back with is_known false.
create or replace macro search_terms(search_text) as table
with pieces as (
    select [
        clean_tag(piece) for piece in regexp_split_to_array(search_text, '[\s\pZ]+')
        if clean_tag(piece) <> ''
    ] as pieces
),
starts as (select pieces, unnest(range(1, len(pieces) + 1)) as start from pieces),
stops as (select pieces, start, unnest(range(start, len(pieces) + 1)) as stop from starts),
runs as (
    select word, start, stop, is_in_topics
    from (select start, stop, array_to_string(pieces[start:stop], '') as word from stops)
    left join search_words using (word)
    where is_in_topics is not null or start = stop
)
select word, is_in_topics is not null as is_known, coalesce(is_in_topics, false) as is_in_topics
from runs
anti join runs as longer
    on longer.start <= runs.start and longer.stop >= runs.stop
    and longer.stop - longer.start > runs.stop - runs.start
    and (longer.is_in_topics or runs.is_in_topics is null)
group by all
order by min(start), min(stop);

-- One ranking of groups, by the points that the query's words give them.
create or replace macro search_groups(search_text) as table
with totals as (
    select
        group_id,
        sum(points)::integer as points,
        sum(topic_points)::integer as topic_points,
        sum(tag_points)::integer as tag_points,
        sum(name_points)::integer as name_points
    from search_scores
    where word in (select word from search_terms(search_text))
    group by group_id
)
select
    row_number() over (order by points desc, group_id) as rank,
    group_id, name, points, topic_points, tag_points, name_points
from totals join groups using (group_id)
order by rank;

-- The query's senses, which are its four most probable topics, each with five expert groups.
create or replace macro search_senses(search_text) as table
with terms as (select word as tag from search_terms(search_text) where is_in_topics),
senses as (
    select topic, sum(topic_probability) / (select count(*) from terms) as share
    from topic_tags join terms using (tag)
    group by topic
    having share >= 0.05
    order by share desc, topic
    limit 4
)
select topic, label, share, rank, group_id, name, probability
from senses
join topics using (topic)
join topic_experts using (topic)
join groups using (group_id)
where rank <= 5
order by share desc, topic, rank;

-- Up to five known words that are spelled nearly like this one, or that begin with it.
create or replace macro near_words(search_text) as table
with typed as (select clean_tag(search_text) as typed, 1 + length(typed) // 5 as slips)
select word, group_count
from search_words, typed
where starts_with(word, typed) or case
    when abs(length(word) - length(typed)) <= slips then damerau_levenshtein(word, typed) <= slips
end
order by damerau_levenshtein(word, typed), group_count desc, word
limit 5;
