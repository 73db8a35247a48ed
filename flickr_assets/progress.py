"""Progress bars, drawn on standard error when it is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs, and yield the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda _amount: None
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bars:
        task = bars.add_task(escape(description), total=total)
        yield lambda amount: bars.advance(task, amount)
