"""A clock for a client that can skip ahead, so that a long pause takes no time."""

from pathlib import Path

from conformance.clients.process import ClientError

LIBRARY_FOLDERS = [Path("/usr/lib"), Path("/usr/lib64"), Path("/usr/local/lib")]
LIBRARY = "faketime/libfaketimeMT.so.1"
# The clock starts this far back, so that nothing is logged with a time in the future.
SECONDS_BEHIND = 86_400


class ShiftedClock:
    """libfaketime reads the shift from `file` whenever the client asks for the time of day."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._shift = -SECONDS_BEHIND
        self.skip(0)

    def variables(self) -> dict[str, str]:
        return {
            "LD_PRELOAD": str(find_library()),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            # The client's timeouts and the dates of files stay as they are.
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
        }

    def skip(self, seconds: int) -> None:
        self._shift += seconds
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{self._shift:+}\n")
        draft.replace(self._file)


def find_library() -> Path:
    for folder in LIBRARY_FOLDERS:
        for library in [folder / LIBRARY, *folder.glob(f"*/{LIBRARY}")]:
            if library.exists():
                return library
    raise ClientError("a scenario with pauses needs libfaketime, which is not installed")
