"""SQL that turns a cell of text into a value. What cannot be read becomes NULL."""

from typing import Literal

from flickr_assets.storage.database import literal

TagStyle = Literal[" ", ",", ";", "|", "form"]

# How R, pandas, databases and spreadsheets write a missing value.
_MISSING = "'', 'NA', 'N/A', 'NaN', 'NULL', '<NA>', '#N/A', '\\N'"
_MISSING_NUMBER = f"{_MISSING}, 'n/a', 'na', 'nan', 'null', 'None', 'none', 'NaT', '-'"
_EXPONENT = r"'\d(?:[.,](\d+))?[eE]\+?(\d\d?)'"
_NARROW = "0123456789.,-+/:()@NE"
_WIDE = "".join(chr(ord(mark) + 0xFEE0) for mark in _NARROW)
_PUBLIC_WORDS = {
    "is_public": ("1 1.0 true t yes y public", "0 0.0 false f no n private"),
    "is_private": ("0 0.0 false f no n public", "1 1.0 true t yes y private"),
    "privacy": ("public", "private"),
}
PRIVACY_FIELDS = tuple(_PUBLIC_WORDS)


def text(cell: str) -> str:
    return f"if(trim({cell}) in ({_MISSING}), null, replace(trim({cell}), chr(0), ''))"


def token(cell: str) -> str:
    """An id, a number or a date, which more spellings can mark as missing than free text."""
    return f"if(trim({cell}) in ({_MISSING_NUMBER}), null, trim({cell}))"


def narrowed(cell: str) -> str:
    """Text with plain digits and signs for the full-width ones that East Asian keyboards give."""
    plain = f"translate({cell}, '{_WIDE}−', '{_NARROW}-')"
    return f"if(strlen({cell}) = length({cell}), {cell}, {plain})"


def form_decoded(cell: str) -> str:
    spaced = f"replace({cell}, '+', ' ')"
    return f"coalesce(try(url_decode({spaced})), {spaced})"


def is_digits(cell: str) -> str:
    return f"(try_cast({cell} as ubigint)::varchar = {cell})"


def photo_id(cell: str) -> str:
    """The id as Flickr writes it, though the file may have 123.0, 1.23E+2, 1,234 or ="123"."""
    received, cell = cell, narrowed(cell)
    bare = rf"""regexp_replace({token(cell)}, '^(?:''|=")?(\d+)(?:[.,]0+|")?$', '\1')"""
    return rf"""case
        when {is_digits(received)} then {received}
        when regexp_full_match(trim({cell}), {_EXPONENT})
            then try_cast(replace(trim({cell}), ',', '.') as decimal(38, 0))::varchar
        when regexp_full_match(trim({cell}), '\d{{1,3}}([,. ''\x{{a0}}\x{{202f}}]\d{{3}}){{2,}}')
            then regexp_replace({cell}, '\D', '', 'g')
        else {bare} end"""


def lost_digits(cell: str) -> str:
    """How many digits a number in exponent form leaves unsaid. NULL for any other text."""
    return (
        f"if(regexp_full_match(trim({cell}), {_EXPONENT}),"
        f" try_cast(regexp_extract({cell}, {_EXPONENT}, 2) as integer)"
        f" - length(regexp_extract({cell}, {_EXPONENT}, 1)), null)"
    )


def number(cell: str) -> str:
    return _first_number(cell, narrowed(cell))


def degrees(cell: str) -> str:
    """A coordinate, which may be negative as accounts write it: (1.5) or 1.5-."""
    negative = r"'^\s*(?:\((.*)\)|(.*)-)\s*$'"
    return _first_number(cell, rf"regexp_replace({narrowed(cell)}, {negative}, '-\1\2')")


def _first_number(cell: str, tidied: str) -> str:
    return f"coalesce(try_cast({cell} as double), try_cast(replace({tidied}, ',', '.') as double))"


def image_url(cell: str) -> str:
    """For a video, gallery-dl and YFCC100M give the address of its stream, which is no image."""
    is_stream = f"regexp_matches({cell}, 'flickr\\.com/(video/|.*/play/)')"
    return f"if({is_stream}, null, {token(cell)})"


def is_public(field: str, cell: str) -> str:
    word = f"lower(trim({cell}))"
    yes, no = (", ".join(map(literal, words.split())) for words in _PUBLIC_WORDS[field])
    return f"""case when {word} in ({yes}) then true when {word} in ({no}) then false
        when regexp_matches({word}, 'friend|family|contacts') then false end"""


def is_tag_list(cell: str) -> str:
    """A list as JSON, Python or R prints it."""
    return f"""((prefix({cell}, '[') and suffix({cell}, ']')) or prefix({cell}, 'c("'))"""


def tags(cell: str, style: TagStyle) -> str:
    """Tags separated by spaces. A phrase becomes one tag, as it does on Flickr."""
    if style == "form":
        line = f"replace(replace(replace({cell}, '+', ''), '%20', ''), ',', ' ')"
        decodable = f"[try(url_decode(word)) for word in string_split({line}, ' ')]"
        return f"nullif(coalesce(try(url_decode({line})), array_to_string({decodable}, ' ')), '')"
    item = r"""'"(?:[^"\\]|\\.)*"|''(?:[^''\\]|\\.)*''|[^\s,\[\]]+'"""
    items = rf"regexp_extract_all(regexp_replace({cell}, '^c\(|\)$', '', 'g'), {item})"
    unquoted = "coalesce(try(item ->> '$'), trim(item, '''\"'))"
    listed = rf"[regexp_replace({unquoted}, '\s', '', 'g') for item in {items} if item != 'null']"
    if style == " ":
        spaced = rf"regexp_replace({cell}, '[\t\n\r\x{{a0}}]', ' ', 'g')"
        pieces = f"string_split({spaced}, '\"')"
        squashed = f"list_transform({pieces}, lambda s, i: if(i % 2 = 0, replace(s, ' ', ''), s))"
        plain = f"""if(contains({cell}, '"') and len({pieces}) % 2 = 1,
            array_to_string({squashed}, ''), {spaced})"""
    else:
        plain = rf"replace(regexp_replace({cell}, '\s', '', 'g'), '{style}', ' ')"
    return f"""nullif(case when trim({cell}) in ({_MISSING}) then null
        when {is_tag_list(cell)} then array_to_string({listed}, ' ') else {plain} end, '')"""
