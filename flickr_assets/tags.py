"""Tag cleaning, as Flickr does it. It is SQL, so that imports and users' queries share it."""

# Flickr lowers the case and drops spaces and ASCII punctuation; every other character stays.
_DROPPED = r"[\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f\p{Z}]"
_MACHINE_TAG = r"^[A-Za-z]\w*:[A-Za-z]\w*="
_WORDS = r"string_split_regex(line, '\s+')"

TAG_MACROS = {
    "clean_tag(text)": f"regexp_replace(lower(nfc_normalize(text)), '{_DROPPED}', '', 'g')",
    "is_machine_tag(text)": f"contains(text, '=') and regexp_matches(text, '{_MACHINE_TAG}')",
    "clean_machine_tag(text)": (
        "lower(split_part(text, '=', 1)) || '=' || clean_tag(text[strpos(text, '=') + 1:])"
    ),
    # A space-separated line as a sorted list of distinct tags. Most lines are clean already.
    "clean_tags(line)": (
        "list_sort(list_distinct(case when regexp_full_match(line, '[a-z0-9]+( [a-z0-9]+)*')"
        " then string_split(line, ' ') else [nullif(clean_tag(word), '')"
        f" for word in {_WORDS} if not is_machine_tag(word)] end))"
    ),
    "clean_machine_tags(line)": (
        "case when contains(line, '=') then list_sort(list_distinct([clean_machine_tag(word)"
        f" for word in {_WORDS} if is_machine_tag(word)])) else [] end"
    ),
}


def tag_macros_sql() -> str:
    """The statements that define the macros in a DuckDB connection."""
    return "".join(
        f"create or replace macro {head} as {body};" for head, body in TAG_MACROS.items()
    )
