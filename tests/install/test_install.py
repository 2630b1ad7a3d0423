"""Installs from the files of a release, and from git. They share builds, so they stay in one file and one process."""

import json
import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from bindings.build import ROOT, TARGET, Build, run
from integrations import test_bundlers
from plugin.test_install import first_model, problems

pytestmark = pytest.mark.install

RISKY = "deploy the payment system"
VERSION = json.loads((ROOT / "package.json").read_text())["version"]
PYTHON_ROUTE = f"from tierwise import Decision, Router; print(Router().route({RISKY!r})['model'])"
NODE_ROUTE = f"console.log(new Router().route({RISKY!r}).model)"
REQUIRE = f"const {{ Router }} = require('tierwise'); {NODE_ROUTE}"
IMPORT = f"import {{ Router }} from 'tierwise'; {NODE_ROUTE}"
NODE_PLUGIN_PATH = "require('tierwise').pluginPath()"

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="about Linux's C libraries")


def assert_program_routes(program):
    answer = run(program, "pipe", input=json.dumps({"op": "route", "prompt": RISKY})).stdout
    assert json.loads(answer)["model"] == "opus"


def assert_plugin_runs_a_program_in(folder, printed_plugin_path):
    program = Path((Path(printed_plugin_path.stdout.strip()) / "program.txt").read_text())
    assert program.is_relative_to(folder.resolve())
    assert_program_routes(program)


def assert_python_package_works(venv, run):
    assert run(venv / "bin/python", "-c", PYTHON_ROUTE).stdout == "opus\n"
    assert_program_routes(venv / "bin/tierwise")
    assert_plugin_runs_a_program_in(
        venv, run(venv / "bin/python", "-c", "import tierwise; print(tierwise.plugin_path())")
    )
    [package] = venv.glob("lib/*/site-packages/tierwise")
    assert {"py.typed", "_native.pyi", "_native.abi3.so"} <= {file.name for file in package.iterdir()}


def assert_node_package_works(project, run):
    assert run("node", "-e", REQUIRE).stdout == "opus\n"
    assert run("node", "--input-type=module", "-e", IMPORT).stdout == "opus\n"
    assert (project / "node_modules/tierwise/bindings-node/index.d.ts").is_file()
    assert_program_routes(project / "node_modules/.bin/tierwise")
    assert_plugin_runs_a_program_in(project, run("node", "-p", NODE_PLUGIN_PATH))


def assert_routed_without(folder, sandbox):
    shutil.rmtree(folder)
    assert first_model(sandbox) == "haiku"
    [copy] = sandbox.config.glob("tierwise-programs/*/tierwise")
    assert problems(sandbox, copy) == {}


def unpack(artifacts, package, folder):
    [archive] = artifacts.glob(f"{package}-{VERSION}-*.tar.gz")
    run("tar", "-xzf", archive, "-C", folder)
    return folder / archive.name.removesuffix(".tar.gz")


def npm_install(sandbox, *flags):
    sandbox.write("package.json", "{}")
    sandbox.run("npm", "install", "--ignore-scripts", *flags, "tierwise")


def complaints(sandbox, preload=""):
    """What the library and the command say, when neither can start. `preload` may disguise the system."""
    node = ["node", "--require", sandbox.write("preload.cjs", preload)]
    caught = "try { require('tierwise') } catch (error) { console.log(error.code, error.message) }"
    code, library = sandbox.run(*node, "-e", caught).stdout.split(" ", 1)
    command = sandbox.run(*node, "node_modules/.bin/tierwise", "install", check=False)
    assert (code, command.returncode) == ("addon_missing", 2)
    return library, command.stderr


def test_the_wheel_needs_no_rust(artifacts, newcomer):
    venv = newcomer.home / "venv"
    newcomer.run(sys.executable, "-m", "venv", venv)
    newcomer.run(venv / "bin/pip", "install", "--no-index", "--find-links", artifacts, "tierwise")
    assert_python_package_works(venv, newcomer.run)
    newcomer.run(venv / "bin/tierwise", "install")
    assert_routed_without(venv, newcomer)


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
def test_the_npm_package_needs_no_rust_and_no_scripts(newcomer):
    npm_install(newcomer)
    assert_node_package_works(newcomer.project, newcomer.run)
    refused = newcomer.run("node_modules/.bin/tierwise", "no-such-command", check=False)
    assert refused.returncode == 2 and "no-such-command" in refused.stderr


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


@pytest.mark.usefixtures("npm_registry")
def test_a_platform_package_that_was_left_out_is_explained(newcomer):
    npm_install(newcomer, "--omit=optional")
    for said in complaints(newcomer):
        assert "optional package @tierwise/" in said and "npm install --include=optional" in said
    newcomer.run("npm", "install", "--include=optional")
    assert newcomer.run("node", "-e", REQUIRE).stdout == "opus\n"


@only_linux
@pytest.mark.usefixtures("npm_registry")
def test_a_platform_package_that_does_not_fit_is_explained(newcomer):
    npm_install(newcomer)
    on_musl = """
        const fs = require("node:fs"), read = fs.readFileSync;
        fs.readFileSync = (path, how) => (path === "/proc/self/maps" ? "/lib/ld-musl-x86_64.so.1" : read(path, how));
    """
    for said in complaints(newcomer, on_musl):
        assert re.search(r"with glibc, but .* with musl and needs @tierwise/linux-\w+-musl.*`npm install`", said)
    for said in complaints(newcomer, "Object.defineProperty(process, 'arch', { value: 'riscv64' })"):
        assert "no package for linux-riscv64" in said and "git repository" in said

    [package] = newcomer.project.glob("node_modules/@tierwise/*")
    (package / "tierwise.node").write_text("damaged")
    (package / "bin/tierwise").chmod(0o644)
    for said in complaints(newcomer):
        assert "is installed, but does not work here (" in said and "Install it again" in said


def test_the_loader_and_the_workflow_name_every_platform(artifacts):
    with tarfile.open(artifacts / f"tierwise-{VERSION}.tgz") as package:
        released = set(json.load(package.extractfile("package/package.json"))["optionalDependencies"])
    loader = (ROOT / "bindings-node/native.js").read_text()
    assert set(re.findall(r'=== "(.*)"\) return require\("@tierwise/\1/', loader)) == set(
        re.findall(r"platform: ([\w-]+)", (ROOT / ".github/workflows/release.yml").read_text())
    )
    assert set(re.findall(r'require\("(@tierwise/[\w-]+)', loader)) == released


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
