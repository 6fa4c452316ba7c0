"""Redeploys a web application that carries the jar, in a real Tomcat. `make test-tomcat` names this file."""

import re
import shutil
from pathlib import Path

HERE = Path(__file__).parent
# Tomcat's own detection of leaks needs these.
OPENS = [
    f"--add-opens=java.{it}=ALL-UNNAMED" for it in ("base/java.lang", "base/java.io", "rmi/sun.rmi.transport")
]


def test_a_redeploy_leaves_no_class_loader_thread_or_tensor(jdk, tmp_path):
    tomcat = (HERE.parents[3] / "build/java/tomcat.classpath").read_text()
    inside = tmp_path / "WEB-INF"
    (inside / "lib").mkdir(parents=True)
    shutil.copy(jdk.jar, inside / "lib")
    jdk.compile("-cp", f"{jdk.jar}:{tomcat}", "-d", inside / "classes", HERE / "App.java")
    jdk.compile("-cp", tomcat, "-d", tmp_path / "server", HERE / "Redeploy.java")

    status, output = jdk.run(*OPENS, "-cp", f"{tomcat}:{tmp_path / 'server'}", "Redeploy", tmp_path)
    assert status == 0, output
    # Each deployment holds 16 MiB, and finds none of the last one's.
    expected = ["answer 6 16", "unloaded true, threads 0"] * 3
    assert re.findall(r"^(?:answer|unloaded) .*", output, re.M) == expected, output
    assert not re.search("Error|Exception|leak", output), output
