"""One model made of replicas on a Ray cluster. Only the driver writes to the run's folder."""

import logging
import math
import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from bench.errors import ModelError
from bench.models.protocol import Failure, Reply, Request
from bench.models.spec import ModelSpec
from bench.models.table import open_backend

logger = logging.getLogger(__name__)

_CHUNKS = {"transformers": 512, "vllm": 512, "openai": 128}
_PARALLEL_SIZES = ("tensor_parallel_size", "pipeline_parallel_size", "prefill_context_parallel_size")
_DEATHS_FOR_A_REQUEST = 3  # after this many, the request itself is taken to be the cause
_RESTARTS = 3


class Replica:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._model: Any = None

    def generate(self, requests: list[Request]) -> Iterator[Reply | Failure | ModelError]:
        """Results stream back one by one, so a replica's death loses only what it had not finished."""
        try:
            self._model = self._model or open_backend(self._spec.backend, self._spec)
            # Ray sends values into this generator, which `yield from` would pass on to the model's.
            for result in self._model.generate(requests):  # noqa: UP028
                yield result
        except ModelError as error:
            yield error


@dataclass
class _Job:
    replica: Any
    unanswered: dict[str, Request]


class RayModel:
    def __init__(self, spec: ModelSpec) -> None:
        self._ray = _connect(spec)
        self._spec = replace(spec, ray=None, replicas=1)
        self._chunk = spec.concurrency or _CHUNKS[spec.backend]
        self._restarts = _RESTARTS * spec.replicas
        resources = self._ray.cluster_resources()
        per_replica = math.prod(int(spec.options.get(name, 1)) for name in _PARALLEL_SIZES)
        uses_gpu = spec.backend != "openai" and bool(resources.get("GPU"))
        needs_gpu = uses_gpu or (spec.backend == "vllm" and spec.ray != "local")
        gpus = self._on_each_node("GPU")
        # Ray would wait for ever for an actor that fits no node.
        if needs_gpu and sum(count // per_replica for count in gpus) < spec.replicas:
            self.close()
            raise ModelError(
                f"{spec.replicas} replica(s) need {per_replica} GPU(s) each on one node, and the cluster's nodes "
                f"have {', '.join(map(str, gpus)) or 'none'}. If it scales by itself, start its GPU nodes first"
            )
        # Ray gives a worker as many threads as it has processors.
        share = resources.get("CPU", 1) / spec.replicas
        if share < 1 or spec.backend == "openai":
            processors = 0
        else:
            processors = 1 if uses_gpu else min(int(share), min(self._on_each_node("CPU"), default=1))
        self._actor = self._ray.remote(num_cpus=processors, num_gpus=per_replica if uses_gpu else 0)(Replica)
        self._idle = [self._actor.remote(self._spec) for _ in range(spec.replicas)]

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        waiting = deque(requests)
        jobs: dict[Any, _Job] = {}
        deaths: Counter[str] = Counter()
        while waiting or jobs:
            while waiting and self._idle:
                size = min(self._chunk, -(-len(waiting) // len(self._idle)))
                chunk = [waiting.popleft() for _ in range(size)]
                replica = self._idle.pop()
                jobs[replica.generate.remote(chunk)] = _Job(replica, {request.key: request for request in chunk})
            [stream], _ = self._ray.wait(list(jobs), num_returns=1)
            job = jobs[stream] = jobs.pop(stream)  # to the back, so that no replica is starved
            try:
                result = self._ray.get(next(stream))
            except StopIteration:
                self._idle.append(jobs.pop(stream).replica)
            except self._ray.exceptions.RayError as error:
                self._replace(jobs.pop(stream).replica, error)
                for key, request in job.unanswered.items():
                    deaths[key] += 1
                    if deaths[key] < _DEATHS_FOR_A_REQUEST:
                        waiting.append(request)
                    else:
                        yield Failure(key, f"{deaths[key]} replicas died over this request")
            else:
                if isinstance(result, ModelError):
                    raise result
                del job.unanswered[result.key]
                yield result

    def close(self) -> None:
        self._ray.shutdown()

    def _on_each_node(self, resource: str) -> list[int]:
        """Of the running nodes that have any."""
        return [
            int(count) for node in self._ray.nodes() if node["Alive"] and (count := node["Resources"].get(resource))
        ]

    def _replace(self, replica: Any, error: Exception) -> None:
        cause = str(error).strip().splitlines()[-1]
        self._restarts -= 1
        if self._restarts < 0:
            raise ModelError(f"replicas keep dying; the last: {cause}")
        logger.warning("A replica died, and its requests go to the others: %s", cause[:300])
        self._ray.kill(replica)
        self._idle.append(self._actor.remote(self._spec))


def _connect(spec: ModelSpec) -> Any:
    # Ray reads its variable in place of `auto`.
    address = os.environ.get("RAY_ADDRESS", "") if spec.ray == "auto" else spec.ray
    if "://" in (address or ""):
        raise ModelError(
            "Ray Client (ray://) cannot stream replies. Run the command on a node of the cluster, or with "
            "`ray job submit`, and give --ray auto or the head's HOST:6379"
        )
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if spec.ray == "local":
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray's switch for staying on loopback
    try:
        import ray
    except ImportError:
        raise ModelError("--ray needs Ray; install this project's 'ray' extra") from None
    local = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if spec.ray == "local" else {}
    try:
        ray.init(address=spec.ray, log_to_driver=False, logging_level=logging.ERROR, **local)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise ModelError(f"could not use Ray at '{spec.ray}': {' '.join(str(error).split())}") from None
    return ray
