-- One row per licence that Flickr offers.
-- section: photos
-- key: license
-- column name: The licence's short name.
-- column url: Its terms.
-- column allows_copies: Whether anyone may copy the photo unchanged, with credit and not for profit.
with creative_commons (license, terms, version) as (
    values
        (1, 'by-nc-sa', '2.0'), (2, 'by-nc', '2.0'), (3, 'by-nc-nd', '2.0'),
        (4, 'by', '2.0'), (5, 'by-sa', '2.0'), (6, 'by-nd', '2.0'),
        (11, 'by', '4.0'), (12, 'by-sa', '4.0'), (13, 'by-nd', '4.0'),
        (14, 'by-nc', '4.0'), (15, 'by-nc-sa', '4.0'), (16, 'by-nc-nd', '4.0')
),

others (license, name, url) as (
    values
        (0, 'All rights reserved', null),
        (7, 'No known copyright restrictions', 'https://www.flickr.com/commons/usage/'),
        (8, 'United States government work', 'https://www.usa.gov/government-copyright'),
        (9, 'CC0 1.0', 'https://creativecommons.org/publicdomain/zero/1.0/'),
        (10, 'Public Domain Mark 1.0', 'https://creativecommons.org/publicdomain/mark/1.0/')
)

select
    license,
    'CC ' || upper(terms) || ' ' || version as name,
    'https://creativecommons.org/licenses/' || terms || '/' || version || '/' as url,
    true as allows_copies
from creative_commons
union all
select license, name, url, license <> 0 from others
