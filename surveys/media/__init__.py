"""Images and clips as files: taking them in, keeping them, and sending them to a browser."""

from .intake import FILE_FIELDS, Staged, require_video, staging
from .serving import respond
from .storage import Form, delete_unused, location, opened, original_suffix, read

__all__ = [
    "FILE_FIELDS",
    "Form",
    "Staged",
    "delete_unused",
    "location",
    "opened",
    "original_suffix",
    "read",
    "require_video",
    "respond",
    "staging",
]
