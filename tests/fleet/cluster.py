"""A small Spark standalone cluster on loopback, and the processes that belong to it."""
import importlib.util
import ipaddress
import os
import re
import signal
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

LOOPBACK = "127.0.0.1"
TIMEOUT_SECONDS = 900
SMALL_JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"
DEFAULTS = f"""
spark.ui.enabled false
spark.driver.host {LOOPBACK}
spark.driver.memory 512m
spark.driver.extraJavaOptions {SMALL_JVM}
spark.executor.memory 512m
spark.executor.extraJavaOptions {SMALL_JVM}
spark.network.timeout 600s
spark.scheduler.minRegisteredResourcesRatio 1
spark.scheduler.maxRegisteredResourcesWaitingTime 300s
spark.master.rest.enabled false
spark.worker.timeout 600
"""


def wait_for(what, condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {TIMEOUT_SECONDS} s for {what}")
        time.sleep(0.2)
    return result


def processes():
    """{pid: (parent, session)} of those that are alive."""
    found = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, parent, _, session = (path / "stat").read_bytes().rsplit(b")", 1)[1].split()[:4]
            if state != b"Z":
                found[int(path.name)] = int(parent), int(session)
    return found


def ancestors(pid):
    table = processes()
    while pid in table:
        pid = table[pid][0]
        yield pid


def members(*leaders):
    """Spark's Python workers leave their process group, but not their session."""
    sessions = {leader.pid for leader in leaders}
    return [pid for pid, (_, session) in processes().items() if session in sessions]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.tools = Path(importlib.util.find_spec("pyspark").origin).with_name("bin")
        self.leaders, self.workers = [], []

    def spawn(self, log, *command):
        """Starts a session, with none of the user's Spark settings."""
        environment = {name: os.environ[name] for name in ("PATH", "JAVA_HOME", "PYTHONPATH")
                       if name in os.environ}
        environment.update(
            HOME=self.folder, TMPDIR=self.folder, SPARK_HOME=self.tools.parent, LC_ALL="C.UTF-8",
            SPARK_CONF_DIR=self.folder, SPARK_LOCAL_DIRS=self.folder, SPARK_LOCAL_IP=LOOPBACK,
            SPARK_LOCAL_HOSTNAME=LOOPBACK, PYSPARK_PYTHON=sys.executable,
            SPARK_DAEMON_MEMORY="256m", SPARK_DAEMON_JAVA_OPTS=SMALL_JVM)
        with open(log, "wb") as output:
            self.leaders.append(subprocess.Popen(
                list(map(str, command)), cwd=self.folder, env=environment, stdout=output,
                stderr=output, stdin=subprocess.DEVNULL, start_new_session=True))
        return self.leaders[-1]

    def daemon(self, name, main_class, *arguments):
        return self.spawn(self.folder / f"{name}.log", self.tools / "spark-class",
                          f"org.apache.spark.deploy.{main_class}", "--host", LOOPBACK,
                          "--port", 0, "--webui-port", 0, *arguments)

    def wait_for_line(self, name, pattern):
        def search():
            log = (self.folder / f"{name}.log").read_text(errors="replace")
            if any(leader.poll() is not None for leader in self.leaders):
                raise RuntimeError(f"the cluster did not start:\n{log}")
            return re.search(pattern, log)

        return wait_for(f"the {name}", search)

    def start(self, workers):
        # A job waits for all the cores, so that even a short one runs on every worker.
        (self.folder / "spark-defaults.conf").write_text(f"{DEFAULTS}spark.cores.max {workers}\n")
        self.daemon("master", "master.Master")
        self.url = self.wait_for_line("master", r"(spark://[\d.]+:\d+)\s")[1]
        names = [f"worker{number}" for number in range(workers)]
        self.workers = [self.daemon(name, "worker.Worker", "--cores", 1, "--memory", "512m",
                                    "--work-dir", self.folder / name, self.url) for name in names]
        for name in names:
            self.wait_for_line(name, "Successfully registered with master")

    def executors(self):
        workers = {worker.pid for worker in self.workers}
        return [pid for pid, (parent, _) in processes().items() if parent in workers]

    def listening_addresses(self):
        """Of all TCP sockets on which the cluster and its drivers listen."""
        sockets, addresses = set(), set()
        for pid in members(*self.leaders):
            with suppress(OSError):
                for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                    with suppress(OSError):
                        sockets.add(os.readlink(descriptor))
        for table in Path("/proc/net").glob("tcp*"):
            for row in map(str.split, table.read_text().splitlines()[1:]):
                if row[3] == "0A" and f"socket:[{row[9]}]" in sockets:
                    words = [int(word, 16) for word in re.findall(r"\w{8}", row[1])]
                    address = ipaddress.ip_address(struct.pack(f"={len(words)}I", *words))
                    addresses.add(str(getattr(address, "ipv4_mapped", None) or address))
        return addresses

    def end(self, leader):
        while pids := members(leader):
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.05)
        leader.wait()
        self.leaders.remove(leader)

    def stop(self):
        for leader in self.leaders[::-1]:
            self.end(leader)
