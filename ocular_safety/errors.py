"""The one exception that is meant for a user's eyes."""


class InputError(ValueError):
    """A file, parameter or message cannot be used. The text names the cause in one line."""


def one_line(error: Exception) -> str:
    """Another library's error, as part of an InputError's text."""
    return " ".join(str(error).split()) or type(error).__name__
