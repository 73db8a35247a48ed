"""Tag cleaning, as Flickr does it. It is SQL, so that imports, queries and users' own SQL share it."""

# Flickr lowers the case and drops spaces and ASCII punctuation; every other character stays.
_DROPPED = r"[\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f\p{Z}]"
_MACHINE_TAG = r"^[A-Za-z]\w*:[A-Za-z]\w*="

TAG_MACROS = {
    "clean_tag(text)": f"regexp_replace(lower(nfc_normalize(text)), '{_DROPPED}', '', 'g')",
    "is_machine_tag(text)": f"contains(text, '=') and regexp_matches(text, '{_MACHINE_TAG}')",
    "clean_machine_tag(text)": (
        "lower(split_part(text, '=', 1)) || '=' || clean_tag(text[strpos(text, '=') + 1:])"
    ),
    # A space-separated line of tags, as a sorted list of distinct clean tags without machine tags.
    "clean_tags(line)": (
        "list_sort(list_distinct([nullif(clean_tag(word), '')"
        " for word in string_split(line, ' ') if not is_machine_tag(word)]))"
    ),
}


def tag_macros_sql() -> str:
    """The statements that define the macros in a DuckDB connection."""
    return "".join(f"create or replace macro {head} as {body};" for head, body in TAG_MACROS.items())
