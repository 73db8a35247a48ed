with best as (select group_id, k from modularity_curves where is_best and $rows),
placed as (
    select
        group_id, k, theme, photo_id,
        row_number() over (partition by group_id, theme order by user_id, photo_id) - 1 as place,
        ceil(count(*) over (partition by group_id) / 60)::integer as band_size
    from theme_photos join best using (group_id, k) join photos using (photo_id)
    where is_strongest and $rows
),
strongest as (
    select group_id, k, theme as feature_theme, $feature, probability
    from $strengths join best using (group_id, k)
    where $rows
    qualify row_number() over (partition by group_id, $feature order by membership desc, theme) = 1
),
shown as (
    select
        group_id, feature_theme, $feature,
        row_number() over (partition by group_id, feature_theme order by probability desc, $feature) as rank
    from strongest
    qualify rank <= greatest(1, 72 // k)
),
cells as (
    select
        group_id, k, theme, place - place % band_size as band_start, band_size,
        feature_theme, rank, $feature as feature, count(*) as photo_count
    from placed join $holders using (photo_id) join shown using (group_id, $feature)
    group by all
)
select *, $name as name from cells order by all
