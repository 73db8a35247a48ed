"""The exceptions that users are meant to see."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the next step."""


class Skipped(Exception):
    """A result cannot exist for this input. The message is the reason that `status` shows."""
