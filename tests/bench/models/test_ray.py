import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from bench import ModelError, ModelSpec, load_model
from support.data import read_lines
from support.server import question_of

pytestmark = pytest.mark.slow


def test_a_run_on_two_workers_survives_the_death_of_one(serve):
    killed = []
    lock = threading.Lock()

    def respond(body):
        with lock:
            if len(server.requests) >= 60 and not killed:
                ours = psutil.Process(driver.pid).children(recursive=True)
                workers = [each for each in ours if "ray::Replica.generate" in " ".join(each.cmdline())]
                listening = [c.laddr.ip for each in ours for c in each.net_connections() if c.status == "LISTEN"]
                killed.append((workers[0].pid, listening))
                os.kill(workers[0].pid, signal.SIGKILL)
        return f"print({question_of(body)!r})"

    server = serve(respond)
    arguments = [
        "--catalog",
        "starter",
        "--retriever",
        "none",
        "--model",
        "m",
        "--base-url",
        server.url,
        "--concurrency",
        "4",
    ]
    driver = subprocess.Popen(
        [sys.executable, "-m", "bench", "run", *arguments, "--ray", "local", "--replicas", "2", "--out", "out"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        log = driver.communicate(timeout=300)[1]
    finally:
        driver.kill()
    assert driver.returncode == 0, log
    assert "A replica died" in log, log
    assert {address.removeprefix("::ffff:") for address in killed[0][1]} <= {"127.0.0.1", "::1"}
    samples = read_lines("out/samples.jsonl")
    assert len(samples) == len(Path("out/journal.jsonl").read_text().splitlines()) == 145
    assert all(sample["response"] == f"print({sample['question']!r})" for sample in samples)
    assert sum(count - 1 for count in Counter(map(question_of, server.requests)).values()) <= 4


@pytest.mark.real_model
def test_replicas_of_the_real_model():
    arguments = "--limit 6 --retriever oracle --max-tokens 12 --backend transformers --ray local --replicas 2 --out out"
    ended = subprocess.run([sys.executable, "-m", "bench", "run", *arguments.split()], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert "died" not in ended.stderr, ended.stderr
    assert read_lines("out/samples.jsonl")[0]["verdict"] == "correct"


def cluster_of(monkeypatch, gpus):
    """Gives the resources that each replica asks for."""
    asked = {}
    nodes = [{"Alive": True, "Resources": {"CPU": 8, "GPU": count}} for count in gpus]
    cluster = SimpleNamespace(
        cluster_resources=lambda: {"CPU": 8 * len(gpus), "GPU": sum(gpus)},
        nodes=lambda: [*nodes, {"Alive": False, "Resources": {"CPU": 8, "GPU": 8}}],
        remote=lambda **resources: asked.update(resources) or (lambda _: SimpleNamespace(remote=id)),
        shutdown=lambda: None,
    )
    monkeypatch.setattr("bench.models.ray_replicas._connect", lambda spec: cluster)
    return asked


WIDE = ModelSpec("m", "vllm", options={"tensor_parallel_size": 2, "pipeline_parallel_size": 2}, ray="auto", replicas=2)


def test_a_replica_reserves_a_gpu_for_each_of_its_workers(monkeypatch):
    asked = cluster_of(monkeypatch, [0, 4, 5])
    load_model(WIDE)
    assert asked == {"num_cpus": 1, "num_gpus": 4}


@pytest.mark.parametrize(("gpus", "shown"), [([6], "6"), ([2, 2, 2, 2], "2, 2, 2, 2"), ([6, 3], "6, 3"), ([0], "none")])
def test_replicas_that_fit_no_node_are_refused(monkeypatch, gpus, shown):
    cluster_of(monkeypatch, gpus)
    with pytest.raises(ModelError, match=rf"4 GPU\(s\) each on one node, and the cluster's nodes have {shown}\."):
        load_model(WIDE)


@pytest.mark.parametrize("address", ["ray://127.0.0.1:10001", "auto"])
def test_ray_client_is_refused_before_it_connects(monkeypatch, address):
    monkeypatch.setenv("RAY_ADDRESS", "ray://127.0.0.1:10001")
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ModelError, match="Ray Client"):
        load_model(ModelSpec("m", "transformers", ray=address))
