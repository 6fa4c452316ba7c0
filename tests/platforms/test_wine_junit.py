"""Java's own suite, on Windows and the bundled runtime. `make test-windows` compiles it first."""

import re
import shutil

import wine
from machines import ROOT


def test_the_suite_passes(java_app, folder):
    classes = shutil.copytree(ROOT / "interop/java/ctensor/target/test-classes", folder / "classes")
    (launcher,) = ROOT.glob("build/java/junit/junit-platform-console-standalone-*.jar")
    class_path = [launcher.with_name("*"), java_app / "*", classes]
    options = ["-Xmx1g", "-Xcheck:jni", "-cp", ";".join(map(wine.windows_text, class_path))]
    launch = ["org.junit.platform.console.ConsoleLauncher", "execute", "--scan-classpath", classes]
    command = [wine.java(), *options, *launch, "--details=summary"]
    output = wine.run(*command, cwd=ROOT / "interop/java/ctensor", CTENSOR_CACHE_DIR=folder)
    assert int(re.search(r"(\d+) tests successful", output)[1]) > 100
    # The JDK's own AWT draws some.
    assert not re.search(r"(WARNING|FATAL).*\n(?!\s+at (java|sun)\.awt)", output), output
