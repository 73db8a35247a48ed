(
    select
        photo_id, title, user_id, user_name, licenses.name as license_name, url as license_url,
        allows_copies, uploaded_at,
        -- A simulated photo's URL names a server that has stopped.
        if(regexp_matches(image_url, '(?i)^https?://') and not is_simulated, image_url, null) as image_url
    from photos left join users using (user_id) left join licenses using (license)
    cross join warehouse_info
)
