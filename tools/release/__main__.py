"""Builds the files of a release. It needs Rust, npm, git and maturin, and publishes nothing.

steps:
  platform   this platform's wheel, npm package, program and C libraries
  npm        the npm package that every platform shares
  sdist      Python's source distribution
  checksums  SHA256SUMS, for all the files in the output folder
  smoke      installs the built files, and routes a prompt with each
  repack     only the wheel and this platform's npm package, with the program and the addon from --built
  version    copies the version in Cargo.toml to the files that must repeat it
  check      fails if one of those files, or --tag, has another version

With no step, it runs the first five.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

import archives
import binaries
import npm_packages
import python_packages
import smoke
import version
from checkout import ROOT
from platforms import PLATFORMS, host_target


def build_platform(target: str, profile: str, out: Path) -> None:
    platform = PLATFORMS[target]
    built = binaries.build(platform, profile)
    python_packages.build_wheel(built.program, profile, out)
    npm_packages.pack_platform(platform, built, out)
    archives.pack_program(platform, built, out)
    archives.pack_c_libraries(platform, built, out)


def repack(target: str, folder: Path, profile: str, out: Path) -> None:
    platform = PLATFORMS[target]
    built = binaries.find(platform, folder)
    python_packages.build_wheel(built.program, profile, out)
    npm_packages.pack_platform(platform, built, out)


def main() -> None:
    parser = argparse.ArgumentParser(
        "tools/release", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("steps", nargs="*", default=["platform", "npm", "sdist", "checksums", "smoke"], metavar="STEP")
    parser.add_argument("--profile", default="dist", help="the Cargo profile (default: dist)")
    parser.add_argument("--target", choices=PLATFORMS, metavar="TRIPLE", help="the Rust target (default: this machine)")
    parser.add_argument("--out", type=Path, default=ROOT / "target/artifacts", help="default: target/artifacts")
    parser.add_argument("--built", type=Path, default=ROOT / "target/debug", help="default: target/debug")
    parser.add_argument("--tag", help="the git tag that is being released")
    options = parser.parse_args()
    out = options.out.resolve()
    if options.target:
        # Cargo and maturin both read it.
        os.environ["CARGO_BUILD_TARGET"] = options.target

    steps: dict[str, Callable[[], None]] = {
        "platform": lambda: build_platform(options.target or host_target(), options.profile, out),
        "npm": lambda: npm_packages.pack_shared(out),
        "sdist": lambda: python_packages.build_sdist(out),
        "checksums": lambda: archives.write_checksums(out),
        "smoke": lambda: smoke.run_all(PLATFORMS[options.target or host_target()], out),
        "repack": lambda: repack(options.target or host_target(), options.built, options.profile, out),
        "version": version.write,
        "check": lambda: version.check(options.tag),
    }
    if unknown := [step for step in options.steps if step not in steps]:
        parser.error(f"no step is called {unknown[0]}; choose from {', '.join(steps)}")
    if not {"version", "check"} & set(options.steps):
        version.check(options.tag)
        out.mkdir(parents=True, exist_ok=True)
    for step in options.steps:
        steps[step]()


if __name__ == "__main__":
    main()
