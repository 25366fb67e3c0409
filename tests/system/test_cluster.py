"""Sweeps and systems over several hosts, through real sshd and Slurm."""

import json
import os
import time

import cluster
import harness

MATMUL = harness.BUILD / "demo" / "matmul", harness.ROOT / "tests" / "demo" / "matmul.ptx"
# Each point over ssh takes a good part of a second.
POINTS = int(os.environ.get("COWARP_SWEEP_POINTS", "10"))

SPREAD = """[system]
launcher = {launcher}
[dram]
host = {a}
command = cowarp dram --config small --listen {dram}
[gpu]
host = {b}
command = cowarp serve --config small --listen {gpu} --memory {dram} --stats three.json
[host]
host = {c}
environment = "WORDS=a 'b' $c"
command = cowarp run --gpu {gpu} -- {program}
"""
OVER_SSH = SPREAD.replace("{launcher}", "ssh -F ssh.config")


class Sweeps(cluster.TestCase):
    def table(self, out, *options, env=None):
        latencies = ",".join(str(20 + i) for i in range(POINTS))
        words = "--config", "small", "--vary", f"l2.latency={latencies}", "--", *MATMUL
        sweep = self.in_hub(harness.COWARP, "sweep", "--out", out, *options, *words, env=env)
        self.assert_ok(sweep.finish(timeout=900))
        return (self.folder / out / "results.csv").read_text()

    def test_over_ssh(self):
        hosts = self.add_hosts(2)
        env = {"PARALLEL_SSH": f"ssh -F {self.folder}/ssh.config"}
        far = self.table("far", "--ssh", ",".join(hosts), "--jobs", 2, env=env)
        self.assertEqual(far, self.table("near"))

    def test_through_slurm(self):
        far = self.table("far", "--slurm", env=self.add_slurm())
        self.assertEqual(far, self.table("near"))
        self.assertEqual(len(list((self.folder / "far" / "slurm").iterdir())), 8)


class Systems(cluster.TestCase):
    def system(self, text, hosts, *program, env=None, before=()):
        places = [f"{name}={host}" for name, host in zip("abc", hosts, strict=True)]
        words = harness.COWARP, "system", self.write("spread.ini", text), *places, "--", *program
        return self.in_hub(*before, *words, env=env)

    def assert_gives_the_answer_of_one_process(self, system):
        self.assert_ok(system.finish())
        self.assert_ok(self.cowarp("run", "--config", "small", "--stats", "one.json", *MATMUL))
        self.assertEqual(self.answer("three.json"), self.answer("one.json"))
        transports = self.stats("three.json")["run"]["transports"]
        self.assertEqual(transports, {"host": "tcp", "memory": "tcp"})
        self.assertEqual(list(self.folder.glob(".cowarp-*")), [])

    def test_three_hosts_give_the_answer_of_one_process(self):
        script = "sh", "-c", 'echo "$WORDS"; ip -j address > where; exec "$@"', "sh"
        system = self.system(OVER_SSH, self.add_hosts(3), *script, *MATMUL)
        self.assert_gives_the_answer_of_one_process(system)
        self.assertIn("[host] a 'b' $c\n", system.result().stdout)
        self.assertIn('"10.99.0.3"', json.dumps(self.stats("where")))

    def test_srun_places_them_too(self):
        text = SPREAD.replace("{launcher}", "srun").replace("{a}\n", "{a}\naddress = 127.0.0.1\n")
        text = text.replace("{b}\n", "{b}\naddress = 127.0.0.1\n")
        system = self.system(text, ["node"] * 3, *MATMUL, env=self.add_slurm(), before=["salloc"])
        self.assert_gives_the_answer_of_one_process(system)

    def start_a_long_run(self):
        """The run takes minutes, and its memory link is never idle."""
        script = "sh", "-c", 'sleep 999 & exec "$@"', "sh"
        text = OVER_SSH.replace("--stats three.json", "--progress 0.01")
        system = self.system(text, self.add_hosts(3), *script, harness.workload("sgemm"), 2048)
        system.wait_for_output("inst/s")
        return system

    def assert_nothing_is_left_on(self, number):
        deadline = time.monotonic() + 30
        name = f"cowarp-{os.getpid()}-{number}"
        while len(cluster.ip("netns", "pids", name).stdout.split()) > 1:  # sshd itself
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)

    def test_a_link_that_is_cut_is_named(self):
        system = self.start_a_long_run()
        self.cut(1)
        result = system.finish(timeout=60)
        self.assert_refused(result, "tcp://10.99.0.1:")
        self.assert_nothing_is_left_on(3)

    def test_a_run_that_is_killed_leaves_nothing_on_the_hosts(self):
        self.start_a_long_run().popen.kill()
        for number in 1, 2, 3:
            self.assert_nothing_is_left_on(number)
