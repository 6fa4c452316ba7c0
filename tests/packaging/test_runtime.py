"""How the bundled runtime is unpacked and started. The code is that of both hosts, so a C host drives it."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from pathlib import Path

import pytest
from machines import ROOT, Machine, attempt, built, output_of, run

import ctensor
from ctensor._kernels import ISA
from ctensor.interop import _native_build

SUM = "6"
WITH_NUMPY = "1e+06\n10"
NOBODY = 65534

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")


class Host:
    def __init__(self, folder):
        self.folder, self.pack = folder, folder / "runtime.pack"
        with zipfile.ZipFile(built("*.nupkg")) as package:
            self.pack.write_bytes(
                package.read(f"runtimes/{_native_build.PLATFORM}/native/ctensor-runtime.pack")
            )
        (compiler,) = _native_build.own_compiler().items()
        _native_build.compile_library(
            ROOT / "interop", folder / "libstart.so", ctensor.__version__, *compiler
        )
        headers = [f"-I{ROOT}/interop/{name}" for name in ("include", "start")]
        source = Path(__file__).with_name("host.c")
        run("cc", *headers, source, folder / "libstart.so", "-ldl", "-o", folder / "host")

    def command(self, steps, pack=None):
        return [self.folder / "host", pack or self.pack, *steps.split()]

    def attempt(self, steps, cache=None, user=None, pack=None, **variables):
        variables |= {"CTENSOR_CACHE_DIR": cache} if cache else {}
        environment = {name: str(value) for name, value in variables.items()}
        return attempt(*self.command(steps, pack), env=environment, user=user, cwd="/")

    def run(self, *arguments, **options):
        return output_of(self.attempt(*arguments, **options))

    def start(self, steps, cache):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen(self.command(steps), env={"CTENSOR_CACHE_DIR": str(cache)}, **pipes)


@pytest.fixture(scope="module")
def public():
    """A folder that other users can enter, which pytest's own is not."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def host(public):
    return Host(public)


@pytest.fixture
def cache(public):
    with tempfile.TemporaryDirectory(" é", dir=public) as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def runtime_in(cache):
    (folder,) = cache.iterdir()
    return folder


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def whole(host, tmp_path_factory):
    cache = tmp_path_factory.mktemp("whole")
    host.run("unpack", cache)
    return runtime_in(cache)


def assert_refused(done, *words):
    assert done.returncode == 1, done.stdout + done.stderr
    assert all(word in done.stdout for word in (*words, "CTENSOR_CACHE_DIR")), done.stdout
    assert not re.search(r"\bpip\b", done.stdout)


def test_it_is_small_and_has_its_licences(host, whole):
    assert host.pack.stat().st_size <= 25_000_000
    notice = (whole / "licenses/NOTICE.txt").read_text()
    for name in ("python", "numpy", "libstdcxx", "libgcc", "zstd"):
        assert re.search(rf"^{name} \d", notice, re.MULTILINE)
        assert any((whole / "licenses" / name).iterdir())


def test_it_needs_glibc_2_28_and_no_other_library(host, whole, cache):
    libraries = list(whole.rglob("*.so*"))
    versions = re.findall(r"Name: GLIBC_2\.(\d+)", run("readelf", "--version-info", *libraries))
    assert max(map(int, versions)) <= 28
    machine = Machine(host.folder, writable=[cache])
    assert machine.run(*host.command("start sum numpy"), CTENSOR_CACHE_DIR=cache) == f"{SUM}\n{WITH_NUMPY}"


def test_no_message_in_it_speaks_of_pip(whole):
    files = contents(whole / "python/ctensor")
    assert len(files) > 100
    assert [name for name, content in files.items() if re.search(rb"\bpip install", content)] == []


def test_it_unpacks_once_and_numpy_on_first_need(host, cache):
    def stamps():
        return {path: path.stat().st_ctime_ns for path in cache.rglob("*")}

    assert host.run("start sum", cache) == SUM
    assert re.fullmatch(
        rf"{ctensor.__version__}-{_native_build.PLATFORM}-[0-9a-f]{{24}}", runtime_in(cache).name
    )
    assert not list(cache.rglob("numpy"))
    assert host.run("start numpy", cache) == WITH_NUMPY
    before = stamps()
    assert host.run("start numpy", cache) == WITH_NUMPY
    assert stamps() == before


def test_many_processes_may_start_together(host, cache):
    processes = [host.start("wait start sum numpy", cache) for _ in range(12)]
    for process in processes:
        assert process.stdout.readline() == "waiting\n"
    for process in processes:
        process.stdin.close()
    outcomes = [(process.stdout.read().strip(), process.wait()) for process in processes]
    assert outcomes == [(f"{SUM}\n{WITH_NUMPY}", 0)] * 12


def test_a_process_may_be_killed_while_it_unpacks(host, whole, cache):
    # Each goes on from where the last was killed.
    for name in ("runtime.pack*", "lib/libpython*", "python/ctensor/*", "python/numpy.libs/*"):
        with host.start("unpack", cache) as process:
            while not list(cache.glob(f"*/{name}")) and process.poll() is None:
                time.sleep(0.0005)
            process.kill()
    assert host.run("start sum numpy", cache) == f"{SUM}\n{WITH_NUMPY}"
    host.run("unpack", cache)
    assert contents(runtime_in(cache)) == contents(whole)


@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda path: os.truncate(path, 1), lambda path: path.chmod(0o666)]
)
@pytest.mark.parametrize("pattern", ["runtime.pack", "*.so*", "*.pyc"])
def test_files_that_were_deleted_cut_or_opened_to_others_are_written_again(
    host, whole, cache, pattern, damage
):
    folder = shutil.copytree(whole, cache / whole.name)
    for path in list(folder.rglob(pattern)):
        damage(path)
    assert host.run("start sum numpy", cache) == f"{SUM}\n{WITH_NUMPY}"
    host.run("unpack", cache)
    assert contents(folder) == contents(whole)
    assert not [path for path in folder.rglob("*") if path.stat().st_mode & 0o022]


def test_the_folder_may_be_deleted_under_a_running_process(host, cache):
    with host.start("start wait sum numpy", cache) as process:
        assert process.stdout.readline() == "waiting\n"
        shutil.rmtree(runtime_in(cache))
        assert process.communicate("\n")[0].strip() == f"{SUM}\n{WITH_NUMPY}"


def test_kernels_that_load_after_a_deletion_are_those_of_this_processor(host, cache):
    with host.start("start sum wait numpy wait", cache) as process:
        assert [process.stdout.readline() for _ in range(2)] == [f"{SUM}\n", "waiting\n"]
        shutil.rmtree(runtime_in(cache))
        print(file=process.stdin, flush=True)
        assert "".join(process.stdout.readline() for _ in range(3)) == f"{WITH_NUMPY}\nwaiting\n"
        maps = Path(f"/proc/{process.pid}/maps").read_text(encoding="utf-8")
        process.communicate("\n")
    late = set(re.findall(r"/_kernels/(\S+\.so)$", maps, re.MULTILINE))  # the earlier end in "(deleted)"
    assert {"/avx" in name for name in late} == {ISA != "baseline"}


@pytest.mark.parametrize("streams", ["< /", "<&-", "2< /", "2>&-", "< / 2< /"])
def test_it_starts_whatever_the_standard_streams_are(host, cache, streams):
    variables = {"CTENSOR_CACHE_DIR": str(cache)}
    script = ["/bin/sh", "-c", f'exec "$@" {streams}', "sh"]
    assert run(*script, *host.command("start sum numpy"), env=variables) == f"{SUM}\n{WITH_NUMPY}"


def test_a_damaged_copy_of_the_pack_is_dropped(host, cache):
    host.run("start", cache)
    with (runtime_in(cache) / "runtime.pack").open("r+b") as copy:
        copy.seek(host.pack.stat().st_size - 5_000_000)
        copy.write(bytes(1000))
    assert_refused(host.attempt("start numpy", cache), "damaged")
    assert host.run("start numpy", cache) == WITH_NUMPY


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda pack: pack[:100], "is damaged"),
        (lambda pack: pack[:-1], "is cut short"),
        (lambda pack: pack.decode(errors="replace").encode(), "is damaged"),
        (lambda pack: b"9.9".ljust(120, b"\0") + pack[120:], "is version 9.9; give both the same version"),
    ],
)
def test_a_wrong_pack_is_named(host, cache, tmp_path, change, words):
    (tmp_path / "pack").write_bytes(change(host.pack.read_bytes()))
    done = host.attempt("start", cache, pack=tmp_path / "pack")
    assert (done.returncode, words in done.stdout) == (1, True), done.stdout


@pytest.mark.parametrize("mode", [0o777, 0o775])
@pytest.mark.parametrize("place", ["..", ".", "python", "python/ctensor"])
def test_a_folder_that_others_can_write_is_refused(host, cache, place, mode):
    host.run("start", cache)
    folder = (runtime_in(cache) / place).resolve()
    folder.chmod(mode)
    assert_refused(host.attempt("start", cache), f"other users can write to {folder}")


def test_a_shared_sticky_folder_may_hold_it_but_not_be_it(host, cache):
    cache.chmod(0o1777)
    assert host.run("start sum", cache) == SUM
    runtime_in(cache).chmod(0o1777)
    assert_refused(host.attempt("start", cache), "other users can write")


@as_root
def test_a_folder_of_another_user_is_refused(host, cache):
    cache.chmod(0o1777)
    assert host.run("start sum", cache, user=NOBODY) == SUM
    assert_refused(host.attempt("start", cache), "belongs to another user")


@as_root
def test_what_root_has_unpacked_serves_any_user(host, cache):
    host.run("unpack", cache)
    assert host.run("start sum numpy", cache, user=NOBODY) == f"{SUM}\n{WITH_NUMPY}"


def test_a_read_only_folder_must_be_whole(host, cache):
    def start():
        return Machine(host.folder).attempt(*host.command("start sum numpy"), CTENSOR_CACHE_DIR=cache)

    assert_refused(start(), "Read-only file system")
    host.run("start", cache)
    assert_refused(start(), "Read-only file system")
    host.run("unpack", cache)
    assert output_of(start()) == f"{SUM}\n{WITH_NUMPY}"


@pytest.mark.parametrize(("option", "words"), [("noexec", "mounted noexec"), ("size=1m", "No space left")])
def test_a_mount_that_will_not_do_is_named(host, cache, option, words):
    script = f'mount -t tmpfs -o {option},mode=755 none "$CTENSOR_CACHE_DIR" && exec "$@"'
    environment = {"PATH": os.environ["PATH"], "CTENSOR_CACHE_DIR": str(cache)}
    in_own_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    assert_refused(attempt(*in_own_namespace, *host.command("start"), env=environment), words)


def test_by_default_it_is_in_the_users_cache_or_else_a_temporary_folder_of_theirs(host, cache):
    host.run("start", HOME=cache)
    assert runtime_in(cache / ".cache/ctensor/runtime")
    host.run("start", HOME=cache, XDG_CACHE_HOME=cache / "xdg")
    assert runtime_in(cache / "xdg/ctensor/runtime")
    host.run("start", HOME="/proc/nowhere", TMPDIR=cache)
    assert runtime_in(cache / f"ctensor-{os.geteuid()}")
    assert_refused(host.attempt("start", TMPDIR="/proc/nowhere"), "HOME is not set", "/proc/nowhere")


def test_no_python_setting_reaches_it(host, cache, tmp_path):
    user_packages = tmp_path / ".local/lib/python3.14t/site-packages"
    user_packages.mkdir(parents=True)
    for folder in (tmp_path, user_packages):
        for name in ("ctensor.py", "numpy.py", "sitecustomize.py", "usercustomize.py", "trap.pth"):
            (folder / name).write_text("import os; os._exit(9)")
    variables = dict.fromkeys(
        ["PYTHONHOME", "PYTHONPATH", "HOME", "VIRTUAL_ENV", "PYTHONPYCACHEPREFIX"], tmp_path
    )
    variables |= dict.fromkeys(["PYTHONVERBOSE", "PYTHONMALLOC", "PYTHON_GIL", "PYTHONIOENCODING"], "bad")
    done = host.attempt("start sum numpy", cache, PATH=Path(sys.executable).parent, **variables)
    assert (output_of(done), done.stderr) == (f"{SUM}\n{WITH_NUMPY}", "")


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_the_locale_the_environment_and_the_signals_stay_as_they_were(host, cache, locale):
    lines = host.run("state start sum numpy state", cache, LANG=locale, PYTHONFAULTHANDLER=1).splitlines()
    assert lines[0] == lines[-1]


@pytest.fixture
def other_python():
    """The library of the Python that runs the tests, and what the host prints of it."""
    name = f"libpython{sysconfig.get_config_var('LDVERSION')}.so.1.0"
    return Path(sysconfig.get_config_var("LIBDIR"), name), f"{sys.version.split()[0]} 7"


def test_a_python_that_is_loaded_later_runs_beside_it(host, cache, other_python):
    library, greeting = other_python
    output = host.run(f"start {library} sum numpy", cache, PYTHONHOME=sys.base_prefix)
    assert output == f"{greeting}\n{SUM}\n{WITH_NUMPY}"


def test_a_python_that_runs_already_or_is_named_comes_first(host, cache, other_python):
    library, greeting = other_python
    path = os.pathsep.join(sys.path)
    output = host.run(f"{library} start sum", cache, PYTHONHOME=sys.base_prefix, PYTHONPATH=path)
    assert output == f"{greeting}\n{SUM}"
    assert host.run("start sum", cache, CTENSOR_PYTHON=sys.executable, PYTHONPATH=path) == SUM
    assert not any(cache.iterdir())
