from .study import study_record as study_record
from .table import study_record_table as study_record_table
