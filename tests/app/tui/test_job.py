from types import SimpleNamespace

from nirfield.tui.job import Job
from nirfield_models.progress import track


def test_progress_that_arrives_after_the_work_has_ended_is_dropped():
    queued, shown = [], []
    job = Job(SimpleNamespace(call_later=lambda *call: queued.append(call)), lambda *said: shown.append(said))

    def deliver():
        function, *arguments = queued[0]
        function(*arguments)

    job.run(lambda: [deliver() for _ in track([1], 1, "Importing")])
    deliver()
    assert shown == [("Importing", 0.0)]
