"""Writing a file whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from nofluke.core.errors import InputError


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one or none."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        if target.exists() and not target.is_file():
            # A device or a pipe can only be written to.
            target.write_bytes(content)
            return
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
