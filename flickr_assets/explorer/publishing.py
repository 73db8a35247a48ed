"""Puts a site into a folder that may hold other files, and an earlier site."""

import json
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from flickr_assets.errors import UserError
from flickr_assets.storage.files import file_digest, replacing

# Lists what was written, with digests. A file that differs from its entry is somebody else's.
MANIFEST = ".flickr-assets-site.json"
_NAME = re.compile(r"([\w-]+/)*[\w-][\w.-]*")

Digests = dict[str, list[str]]


def publish(out: Path, contents: Iterable[tuple[str, bytes]]) -> dict[str, Path]:
    """Replace the earlier site with these files, or change nothing if another is in the way."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give --out a folder.")
    earlier = _read_manifest(out)
    with TemporaryDirectory(prefix="flickr-assets-site-") as drafts:
        wanted: Digests = {}
        for number, (name, content) in enumerate(contents):
            draft = Path(drafts, str(number))
            draft.write_bytes(content)
            wanted[name] = [file_digest(draft)]

        held = _own_files(out, earlier, wanted)
        # Both sites are listed meanwhile, so that the next attempt can finish an interrupted one.
        _write_manifest(out, wanted | {name: [held[name], *wanted.get(name, [])] for name in held})
        for number, (name, [digest]) in enumerate(wanted.items()):
            if held.get(name) != digest:
                with replacing(out / name, durable=False) as draft:
                    shutil.copyfile(Path(drafts, str(number)), draft)

    for name in held.keys() - wanted.keys():
        (out / name).unlink(missing_ok=True)
        if "/" in name:
            with suppress(OSError):  # Unless it was the last, the folder stays.
                (out / name).parent.rmdir()
    _write_manifest(out, wanted)
    return {name: out / name for name in wanted}


def _own_files(out: Path, earlier: Digests, wanted: Digests) -> dict[str, str]:
    """The digest of each file that an earlier site left. Refuses if another is in the way."""
    own, in_the_way = {}, set()
    for name in earlier.keys() | wanted.keys():
        path = out / name
        if path.is_file() and not path.is_symlink():
            digest = file_digest(path)
            if digest in (*earlier.get(name, ()), *wanted.get(name, ())):
                own[name] = digest
                continue
        if path.exists() or path.is_symlink():
            in_the_way.add(path)
    for folder in {out / parent for name in wanted for parent in Path(name).parents}:
        if folder.exists() and not folder.is_dir():
            in_the_way.add(folder)
    if in_the_way:
        others = f" (and {len(in_the_way) - 1} more)" if len(in_the_way) > 1 else ""
        raise UserError(
            f"{min(in_the_way)}{others} was not written by the explorer, or was changed since. "
            "Nothing was written. Move it away, or give --out another folder."
        )
    return own


def _read_manifest(out: Path) -> Digests:
    path = out / MANIFEST
    if not path.exists():
        return {}
    try:
        listed = json.loads(path.read_bytes())
        return {name: list(digests) for name, digests in listed.items() if _NAME.fullmatch(name)}
    except (ValueError, AttributeError, TypeError):
        raise UserError(
            f"{path} is damaged, so the explorer cannot tell which files are its own. "
            "Delete the site, or give --out another folder."
        ) from None


def _write_manifest(out: Path, digests: Digests) -> None:
    with replacing(out / MANIFEST, durable=False) as draft:
        draft.write_text(json.dumps(digests, indent=0, sort_keys=True))
