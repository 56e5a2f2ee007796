"""The one exception that is meant for a user's eyes."""


class InputError(ValueError):
    """A file, parameter or message cannot be used. The text names the cause in one line."""
