"""Java's main job on the arm64 runtime, with Debian's arm64 JVM."""

import os

from cross_targets import TARGETS
from emulators import debian_arm64_root, emulator_of
from machines import MAIN_JOB_OUTPUT, run


def test_the_main_job_runs(java_app, folder):
    root = debian_arm64_root("default-jre-headless")
    (java,) = root.glob("usr/lib/jvm/java-[0-9][0-9]-openjdk-arm64/bin/java")
    emulator, variables = emulator_of(TARGETS["linux-arm64"])
    variables |= {"QEMU_LD_PREFIX": str(root), "CTENSOR_CACHE_DIR": str(folder), "LC_ALL": "C.UTF-8"}
    command = [*emulator, java, "-cp", java_app / "*", "app.Main", folder]
    assert run(*command, env={"PATH": os.defpath, **variables}) == MAIN_JOB_OUTPUT
    assert list(folder.glob("*-linux-arm64-*/python/numpy"))
