"""Real processes that share one GPU, or have none. Run as a script, this is one of them."""

import os
import pickle
import socket
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
import torch
import torch.distributed as dist
from numpy.testing import assert_allclose
from sklearn.base import clone

import companion

if __name__ == "__main__":  # outside pytest, `tests` may be some installed package's
    import distributed_worker as worker
else:
    from tests import distributed_worker as worker

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

EXACT = ["bayesian linear", "sparse", "sparse, streamed", "sparse, kernels that start apart"]
LEARNED = ["sparse", "stochastic, single precision", "stochastic, student-t", "network"]


class OnTheGpu(worker.Place):
    def new(self, model, **options):
        device = {"device": "cuda"} if hasattr(model, "device") else {}
        return clone(model).set_params(distributed=True, **device, **options)


def results(place):
    """The learned cases come first, so that a model on the GPU is the one to start the group."""
    learned = [worker.LEARNED[name](place) for name in LEARNED]
    return learned, [worker.EXACT[name](place) for name in EXACT]


def run(folder, commands, **variables):
    paths = [str(Path(companion.__file__).parents[1]), *sys.path]
    variables |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    environment = os.environ | variables | {"PYTHONPATH": os.pathsep.join(paths)}
    processes = [
        subprocess.Popen([sys.executable, *command], cwd=folder, env=environment)
        for command in commands
    ]
    try:
        assert not any(process.wait(600) for process in processes)
    finally:
        for process in processes:
            process.terminate()


@pytest.mark.parametrize(("backend", "size"), [("its own", 1), ("nccl", 1), ("gloo", 2)])
def test_a_fit_in_a_group_is_that_of_one_cpu(backend, size, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    commands = [[__file__, backend, str(rank), str(size)] for rank in range(size)]
    run(tmp_path, commands, **meeting)
    learned, exact = results(worker.Place())
    for rank in range(size):
        used, (found_learned, found_exact) = pickle.loads((tmp_path / f"{rank}").read_bytes())
        assert used == ("cpu:gloo,cuda:nccl" if backend == "its own" else backend)
        for found, expected in zip(found_learned, learned, strict=True):
            assert found["score"] == pytest.approx(expected["score"], abs=0.1)
        for found, expected in zip(found_exact, exact, strict=True):
            for name, value in expected.items():
                assert_allclose(found[name], value, rtol=1e-7, err_msg=name)


def test_a_model_from_the_gpu_loads_and_goes_on_where_there_is_none(tmp_path):
    X, y, _ = worker.table(60)
    models = {
        "exact": companion.ExactGP(worker.composed(), device="cuda"),
        "sparse": companion.SparseGP(inducing=10, device="cuda"),
        "network": companion.BNN(companion.bnn.VI(steps=50), device="cuda"),
    }
    for name, model in models.items():
        model.fit(X, y).save(tmp_path / name)
    run(tmp_path, [[__file__, "load"]], CUDA_VISIBLE_DEVICES="")
    found = pickle.loads((tmp_path / "loaded").read_bytes())
    for name, model in models.items():
        assert_allclose(found[name], continued(model), rtol=1e-7)


def continued(model):
    if hasattr(model, "partial_fit"):
        model.partial_fit(*worker.table(20, seed=2)[:2])
    return model.predict(worker.X_NEW, return_std=True)


def load():
    assert not torch.cuda.is_available()
    given = {"exact": {"kernel": worker.composed()}, "sparse": {}, "network": {}}
    found = {name: continued(companion.load(name, **own)) for name, own in given.items()}
    Path("loaded").write_bytes(pickle.dumps(found))


def join(backend, rank, size):
    if backend == "its own":
        os.environ.update(RANK=rank, WORLD_SIZE=size)
    else:
        meeting = Path("rendezvous").resolve().as_uri()
        dist.init_process_group(backend, meeting, world_size=int(size), rank=int(rank))
    found = results(OnTheGpu(int(rank), int(size)))
    Path(rank).write_bytes(pickle.dumps((str(dist.get_backend()), found)))
    dist.destroy_process_group()


if __name__ == "__main__":
    warnings.simplefilter("error")
    load() if sys.argv[1] == "load" else join(*sys.argv[1:])
