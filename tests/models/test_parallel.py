import threading
import time
import warnings
from types import SimpleNamespace

import pytest
from joblib import parallel_config

from nirfield_models import parallel
from nirfield_models.parallel import outer_map, parallel_map
from nirfield_models.progress import track


def test_stopping_early_gives_no_warning():
    results = parallel_map(time.sleep, [0.01] * 50, "Working")
    with warnings.catch_warnings(record=True, action="always") as heard:
        next(results)
        results.close()
    assert not heard


def test_a_long_task_ends_once_nobody_waits_for_it():
    steps = []

    def work(count):
        steps.extend(time.sleep(0.01) for _ in track(range(count), count, "Inside"))

    with parallel_config(n_jobs=2):
        results = parallel_map(work, [1, 10_000], "Working")
        next(results)
        results.close()
    time.sleep(0.1)
    seen = len(steps)
    time.sleep(0.1)
    assert len(steps) == seen


@pytest.mark.parametrize(
    ("jobs", "light", "as_tasks"), [(2, True, True), (2, False, False), (4, True, False)]
)
def test_light_items_are_tasks_if_there_is_one_for_each_worker(jobs, light, as_tasks):
    with parallel_config(n_jobs=jobs):
        threads = set(outer_map(lambda _: threading.get_ident(), range(3), "Working", light))
    assert (threading.get_ident() not in threads) == as_tasks


def test_accelerate_is_held_to_one_thread_in_each_worker_and_released(monkeypatch):
    local = threading.local()
    accelerate = SimpleNamespace(
        BLASGetThreading=lambda: getattr(local, "model", 0),
        BLASSetThreading=lambda model: setattr(local, "model", model),
    )
    monkeypatch.setattr(parallel, "_accelerate", lambda: accelerate)
    assert set(parallel_map(lambda _: accelerate.BLASGetThreading(), range(20), "Working")) == {1}
    assert accelerate.BLASGetThreading() == 0
