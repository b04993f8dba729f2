"""One task for each kind of answer."""

from nirfield_models.fitting.tasks.classes import ClassTask
from nirfield_models.fitting.tasks.genuine import GenuineTask
from nirfield_models.fitting.tasks.quantity import QuantityTask
from nirfield_models.fitting.tasks.task import Task

TASKS: dict[str, Task] = {"class": ClassTask(), "genuine": GenuineTask(), "quantity": QuantityTask()}
