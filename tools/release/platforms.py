"""The platforms of a release. bindings-node/native.js and the release workflow name each one too."""

from dataclasses import dataclass

from checkout import run


@dataclass(frozen=True)
class Platform:
    """`os`, `cpu` and `libc` are in npm's words."""

    target: str
    os: str
    cpu: str
    libc: str | None = None

    @property
    def name(self) -> str:
        return f"{self.os}-{self.cpu}{'-musl' if self.libc == 'musl' else ''}"

    @property
    def npm_package(self) -> str:
        return f"@tierwise/{self.name}"


PLATFORMS = {
    platform.target: platform
    for platform in [
        Platform("x86_64-unknown-linux-gnu", "linux", "x64", "glibc"),
        Platform("aarch64-unknown-linux-gnu", "linux", "arm64", "glibc"),
        Platform("x86_64-unknown-linux-musl", "linux", "x64", "musl"),
        Platform("aarch64-unknown-linux-musl", "linux", "arm64", "musl"),
        Platform("x86_64-apple-darwin", "darwin", "x64"),
        Platform("aarch64-apple-darwin", "darwin", "arm64"),
        Platform("x86_64-pc-windows-msvc", "win32", "x64"),
        Platform("aarch64-pc-windows-msvc", "win32", "arm64"),
    ]
}


def host_target() -> str:
    target = run("rustc", "--print", "host-tuple").strip()
    if target not in PLATFORMS:
        raise SystemExit(f"error: no release is built for {target}, only for {', '.join(PLATFORMS)}")
    return target
