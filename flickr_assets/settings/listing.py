"""The settings as commented TOML, for the `settings` command and the reference."""

import json
import textwrap

from flickr_assets.settings.section import Section


def as_toml(section: Section, path: str = "") -> str:
    """Every setting with its meaning and value. One that is unset is shown commented out."""
    lines, later = [], []
    values = section.model_dump(mode="json")
    for name, field in type(section).model_fields.items():
        if isinstance(inner := getattr(section, name), Section):
            heading = f"\n# {inner.__doc__}\n[{path}{name}]\n"
            later.append(heading + as_toml(inner, f"{path}{name}."))
            continue
        meaning = " ".join((field.description or "").split())
        lines += textwrap.wrap(meaning, 98, initial_indent="# ", subsequent_indent="# ")
        lines.append(f"# {name} =" if inner is None else f"{name} = {_value(values[name])}")
    return "".join(f"{line}\n" for line in lines) + "".join(later)


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_value(k)} = {_value(v)}" for k, v in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
