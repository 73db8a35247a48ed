(
    select
        photo_id, title, user_id, user_name, licenses.name as license_name, url as license_url,
        allows_copies, image_url, uploaded_at
    from photos left join users using (user_id) left join licenses using (license)
)
