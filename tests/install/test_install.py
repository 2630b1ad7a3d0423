"""Installs from the files of a release, and from git. They share builds, so they stay in one file and one process."""

import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from bindings.build import ROOT, TARGET, Build, run
from integrations import test_bundlers

from .checks import (
    RISKY,
    VERSION,
    assert_node_package_works,
    assert_program_routes,
    assert_python_package_works,
    assert_routed_without,
    npm_install,
    only_linux,
)

pytestmark = pytest.mark.install

UV = "uv==0.13.15"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository with the working tree's files, so that changes need no commit to be tested."""
    source = tmp_path_factory.mktemp("source")
    files = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split("\0")
    for file in files:
        if (ROOT / file).is_file() or (ROOT / file).is_symlink():
            (source / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, source / file, follow_symlinks=False)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in ["init"], ["add", "--all"], [*identity, "commit", "--message", "snapshot"]:
        run("git", *command, cwd=source)
    return source


@pytest.fixture(scope="module", autouse=True)
def cheap_builds():
    """Every build here is in release mode with the optimiser off, and shares one target folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARGO_TARGET_DIR", str(TARGET / "install"))
        for setting, value in {"OPT_LEVEL": "0", "LTO": "off", "CODEGEN_UNITS": "16"}.items():
            patch.setenv(f"CARGO_PROFILE_RELEASE_{setting}", value)
        yield


@pytest.fixture(scope="module")
def artifacts(source, tmp_path_factory):
    """The files of a release for this platform. The script's last step is its own smoke test."""
    out = tmp_path_factory.mktemp("artifacts")
    run(sys.executable, source / "tools/release", "--profile", "release", "--out", out)
    return out


@pytest.fixture
def uvx(tmp_path):
    run(sys.executable, "-m", "pip", "install", "--target", tmp_path / "uv", UV)
    return tmp_path / "uv/bin/uvx"


def unpack(artifacts, package, folder):
    [archive] = artifacts.glob(f"{package}-{VERSION}-*.tar.gz")
    run("tar", "-xzf", archive, "-C", folder)
    return folder / archive.name.removesuffix(".tar.gz")


def test_the_sdist_has_the_plugin_and_explains_a_missing_rust(artifacts, tmp_path, monkeypatch):
    sdist = artifacts / f"tierwise-{VERSION}.tar.gz"
    with tarfile.open(sdist) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert {"cli/build.rs", "plugin/hooks/program.js", ".claude-plugin/marketplace.json", "Cargo.lock"} <= names
    monkeypatch.setenv("PATH", str(tmp_path))
    done = run(sys.executable, "-m", "pip", "wheel", "--no-deps", sdist, check=False)
    assert done.returncode and "no wheel fits" in done.stderr and "https://rustup.rs" in done.stderr


def test_uvx_installs_the_plugin(artifacts, newcomer, uvx):
    flags = ["--python", sys.executable, "--no-index", "--find-links", artifacts]
    assert "uvx tierwise replay" in newcomer.run(uvx, *flags, "tierwise", "install").stdout
    assert_routed_without(newcomer.home / ".cache/uv", newcomer)


@pytest.mark.usefixtures("npm_registry")
def test_npx_installs_the_plugin(newcomer):
    assert "npx tierwise replay" in newcomer.run("npx", "--yes", "tierwise", "install").stdout
    assert_routed_without(newcomer.home / ".npm", newcomer)


@pytest.mark.parametrize(("bundler", "start"), [("esbuild", ["node", "dist/app.js"]), ("bun", ["dist/app"])])
@pytest.mark.usefixtures("npm_registry")
def test_a_bundle_carries_the_platform_packages_addon(newcomer, tmp_path, monkeypatch, bundler, start):
    npm_install(newcomer)
    # The same steps, on the packages of a release.
    installed = Build(newcomer.project, TARGET)
    test_bundlers.test_a_bundle_carries_the_addon(installed, tmp_path, monkeypatch, bundler, start)


@only_linux
def test_the_program_is_linked_statically(artifacts, tmp_path):
    headers = run("readelf", "--program-headers", unpack(artifacts, "tierwise", tmp_path) / "tierwise").stdout
    assert "LOAD" in headers and "INTERP" not in headers


def test_the_c_archive_links_through_pkg_config(artifacts, tmp_path, monkeypatch):
    libraries = unpack(artifacts, "tierwise-c", tmp_path) / "lib"
    monkeypatch.setenv("PKG_CONFIG_PATH", str(libraries / "pkgconfig"))

    def assert_links(*linking):
        flags = run("pkg-config", "--cflags", "--libs", *linking, "tierwise").stdout.split()
        run("cc", ROOT / "bindings-c/examples/route.c", *flags, f"-Wl,-rpath,{libraries}", "-o", "route")
        assert "opus" in run("./route", RISKY).stdout.splitlines()[0]

    (libraries / "libtierwise_c.a").rename("aside")
    assert_links()
    next(libraries.glob("libtierwise_c.*")).unlink()
    Path("aside").rename(libraries / "libtierwise_c.a")
    assert_links("--static")


def test_the_checksums_cover_every_file(artifacts):
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=artifacts).stdout.splitlines()
    assert len(checked) == len(list(artifacts.iterdir())) - 1 == 6


def test_another_version_or_tag_is_refused(source, tmp_path):
    run("git", "clone", source, "clone")
    check = [sys.executable, "clone/tools/release", "check"]
    run(*check, "--tag", f"v{VERSION}")
    assert "the tag is v9.9.9" in run(*check, "--tag", "v9.9.9", check=False).stderr
    manifest = tmp_path / "clone/Cargo.toml"
    manifest.write_text(manifest.read_text().replace(VERSION, "9.9.9", 1))
    done = run(*check, check=False)
    assert done.returncode == 1 and "Cargo.toml, package.json, plugin/.claude-plugin/plugin.json" in done.stderr


def test_the_crates_build_from_their_packages_alone(source, tmp_path):
    # Cargo's own verifying would compile every dependency again.
    run("cargo", "publish", "--dry-run", "--no-verify", "--workspace", "--locked", cwd=source)
    patches = []
    for name in "tierwise", "tierwise-store", "tierwise-cli":
        run("tar", "-xzmf", TARGET / f"install/package/tmp-crate/{name}-{VERSION}.crate")
        crate = tmp_path / f"{name}-{VERSION}"
        assert (crate / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
        assert (crate / "README.md").read_text().startswith(f"# {name}\n")
        patches.append(f"--config=patch.crates-io.{name}.path='{crate}'")
    # With the workspace's profile, the dependencies are those that the other tests have built.
    profiles = re.search(r"^\[profile\..*", (ROOT / "Cargo.toml").read_text(), re.MULTILINE | re.DOTALL)[0]
    Path(".cargo").mkdir()
    Path(".cargo/config.toml").write_text(profiles)
    run("cargo", "build", "--release", *patches[:2], cwd=crate)
    plugin = Path(run(TARGET / "install/release/tierwise", "plugin-path").stdout.strip())
    for folder in "agents", "hooks":
        run("diff", "-r", plugin / folder, source / "plugin" / folder)


def test_pip_installs_from_git(source, tmp_path):
    run(sys.executable, "-m", "venv", "venv")
    built = run("venv/bin/pip", "install", "--verbose", "--no-cache-dir", f"git+{source.as_uri()}")
    # The program and the extension share one build of the core.
    assert (built.stdout + built.stderr).count("Compiling tierwise v") == 1
    assert_python_package_works(tmp_path / "venv", run)


def test_npm_installs_from_git_where_a_checkout_has_no_links(source, tmp_path, monkeypatch):
    # As on Windows, git then writes each link as a small text file.
    for name, value in {"COUNT": "1", "KEY_0": "core.symlinks", "VALUE_0": "false"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    (tmp_path / "package.json").write_text("{}")
    run("npm", "install", "--no-audit", "--cache", tmp_path / "cache", "--allow-git=root", f"git+{source.as_uri()}")
    assert_node_package_works(tmp_path, run)


def test_cargo_installs_from_git(source, tmp_path):
    # Cargo takes a git checkout to be unchanging, and would reuse whatever an earlier install left in the target.
    run("cargo", "clean", "--release", "-p", "tierwise", "-p", "tierwise-store", "-p", "tierwise-cli", cwd=source)
    run("cargo", "install", "--git", source.as_uri(), "tierwise-cli", "--locked", "--root", tmp_path)
    assert_program_routes(tmp_path / "bin/tierwise")
