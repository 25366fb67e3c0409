"""A cluster on this machine: network namespaces on a bridge, with sshd or Slurm inside them."""

import os
import shutil
import socket
import subprocess
import time

import harness

SLURM_CONFIG = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
MaxArraySize=8
ReturnToService=2
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=node Default=YES State=UP
"""


def ip(*words):
    return subprocess.run(["ip", *words], capture_output=True, text=True)


class TestCase(harness.TestCase):
    """Nothing listens outside the namespaces. The tests' commands run in that of the bridge."""

    def setUp(self):
        super().setUp()
        self.need("ip", "nsenter")
        self.hub = self.add_namespace("hub")
        ip("-n", self.hub, "link", "add", "bridge", "up", "type", "bridge").check_returncode()
        ip("-n", self.hub, "address", "add", "10.99.0.100/24", "dev", "bridge").check_returncode()

    def need(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def add_namespace(self, role):
        name = f"cowarp-{os.getpid()}-{role}"
        if ip("netns", "add", name).returncode:
            self.skipTest("network namespaces cannot be made")
        self.addCleanup(ip, "netns", "delete", name)
        ip("-n", name, "link", "set", "lo", "up").check_returncode()
        return name

    def in_hub(self, *command, env=None):
        return self.spawn("nsenter", f"--net=/run/netns/{self.hub}", *command, env=env)

    def add_hosts(self, count):
        """Returns their addresses. `ssh -F ssh.config` reaches them."""
        self.need("ssh", "sshd")
        key = self.folder / "ssh.key"
        self.assert_ok(self.spawn("ssh-keygen", "-t", "ed25519", "-N", "", "-f", key).finish())
        self.write(
            "ssh.config",
            f"IdentityFile {key}\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n"
            "LogLevel ERROR\nBatchMode yes\nKexAlgorithms curve25519-sha256\n",
        )
        settings = self.write(
            "sshd.config",
            f"HostKey {key}\nAuthorizedKeysFile {key}.pub\nStrictModes no\nPidFile none\n"
            f"PasswordAuthentication no\nUsePAM yes\nSetEnv HOME={self.folder}\n",
        )
        os.makedirs("/run/sshd", exist_ok=True)
        for number in range(1, count + 1):
            name = self.add_namespace(number)
            for words in (
                f"-n {self.hub} link add to{number} type veth peer own netns {name}",
                f"-n {self.hub} link set to{number} up master bridge",
                f"-n {name} address add 10.99.0.{number}/24 dev own",
                f"-n {name} link set own up",
            ):
                ip(*words.split()).check_returncode()
            server = shutil.which("sshd"), "-D", "-e", "-f", settings
            self.spawn("nsenter", f"--net=/run/netns/{name}", *server).wait_for_output(
                "Server listening"
            )
        return [f"10.99.0.{number}" for number in range(1, count + 1)]

    def cut(self, number):
        ip("-n", self.hub, "link", "set", f"to{number}", "nomaster").check_returncode()

    def add_slurm(self):
        """Returns the environment that finds it. Its one node is called `node`."""
        self.need("munged", "slurmctld", "slurmd", "sbatch")
        folder = self.folder
        (folder / "spool").mkdir()
        self.write("munge.key", os.urandom(64)).chmod(0o600)
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        munge = self.in_hub("munged", "-F", "-f", f"--socket={folder}/munge.socket", *files)
        munge.wait_for_output("Created socket")
        text = SLURM_CONFIG.format(host=socket.gethostname().partition(".")[0], folder=folder)
        env = {"SLURM_CONF": str(self.write("slurm.conf", text))}
        servers = [
            self.in_hub("slurmctld", "-D", env=env),
            self.in_hub("slurmd", "-D", "-N", "node", env=env),
        ]
        deadline = time.monotonic() + 60
        while self.in_hub("sinfo", "-h", "-o", "%t", env=env).finish().stdout != "idle\n":
            self.assertLess(time.monotonic(), deadline, [str(one.result()) for one in servers])
            time.sleep(0.2)
        return env
