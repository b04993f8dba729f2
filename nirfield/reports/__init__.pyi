from .checks import checks_report as checks_report
from .first_look import first_look_report as first_look_report
from .model import model_report as model_report
from .saved_models import models_report as models_report
from .validation import validation_report as validation_report
