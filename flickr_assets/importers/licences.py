"""SQL that finds Flickr's number for a licence, from the number, any of its names or its URL."""

from flickr_assets.importers.values import number

# The terms of a Creative Commons licence, and Flickr's numbers for versions 2.0 and 4.0.
_CREATIVE_COMMONS = {
    "byncsa": (1, 15),
    "bync": (2, 14),
    "byncnd": (3, 16),
    "by": (4, 11),
    "bysa": (5, 12),
    "bynd": (6, 13),
}
_OTHERS = {
    "allrightsreserved": 0,
    "noknowncopyright|flickrcomcommons": 7,
    "governmentwork|usagov": 8,
    "cc0|publicdomaindedication|publicdomainzero": 9,
    "publicdomain(mark|work)|^pdm": 10,
}
_TERMS = {
    "by": "attribution|ccby|licensesby|^by",
    "nc": "noncommercial|bync",
    "sa": "sharealike|by(nc)?sa",
    "nd": "noderiv|by(nc)?nd",
}


def licence(cell: str) -> str:
    name = f"regexp_replace(lower({cell}), '[^a-z0-9]', '', 'g')"
    others = " ".join(f"when regexp_matches(name, '{p}') then {n}" for p, n in _OTHERS.items())
    terms = " || ".join(f"if(regexp_matches(name, '{p}'), '{t}', '')" for t, p in _TERMS.items())
    # A name without a version dates from when Flickr offered only 2.0.
    versions = " ".join(
        f"when '{key}' then case regexp_extract(name, '\\d\\d') when '40' then {new}"
        f" when '20' then {old} when '' then {old} end"
        for key, (old, new) in _CREATIVE_COMMONS.items()
    )
    named = f"[case {others} else case {terms} {versions} end end for name in [{name}]][1]"
    value = number(cell)
    return f"""case when {cell} is null then null
        when {value} between 0 and 999 and {value} % 1 = 0 then {value}::integer else {named} end"""
