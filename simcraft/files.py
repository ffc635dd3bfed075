"""Writing a file so that a crash leaves the old one or the new one, and never a part."""

import os
from pathlib import Path


def replace_file(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # a pipe takes the bytes as they come, and a folder refuses them
        path.write_bytes(data)
        return
    target = path.resolve()  # so that a link stays a link
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
