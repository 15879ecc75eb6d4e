"""The platforms that ctxrot is packed for, and each packaging system's name for them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Platform:
    target: str
    # Node's `process.platform` and `process.arch`.
    system: str
    processor: str
    wheel_tags: tuple[str, ...]

    @property
    def binary_name(self) -> str:
        return "ctxrot.exe" if self.system == "win32" else "ctxrot"

    @property
    def npm_name(self) -> str:
        return f"ctxrot-{self.system}-{self.processor}"


def static_linux_tags(machine: str) -> tuple[str, ...]:
    """A static binary needs no C library, so it serves systems with glibc and with musl."""
    return (f"manylinux2014_{machine}", f"manylinux_2_17_{machine}", f"musllinux_1_1_{machine}")


PLATFORMS = (
    Platform("x86_64-unknown-linux-gnu", "linux", "x64", static_linux_tags("x86_64")),
    Platform("aarch64-unknown-linux-gnu", "linux", "arm64", static_linux_tags("aarch64")),
    Platform("x86_64-apple-darwin", "darwin", "x64", ("macosx_11_0_x86_64",)),
    Platform("aarch64-apple-darwin", "darwin", "arm64", ("macosx_11_0_arm64",)),
    Platform("x86_64-pc-windows-msvc", "win32", "x64", ("win_amd64",)),
)
