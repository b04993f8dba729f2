"""One task for each kind of answer."""

from nirfield_models.fitting.tasks.classes import ClassTask
from nirfield_models.fitting.tasks.quantity import QuantityTask
from nirfield_models.fitting.tasks.task import Task
from nirfield_models.kinds import Kind

TASKS: dict[Kind, Task] = {"class": ClassTask(), "quantity": QuantityTask()}
