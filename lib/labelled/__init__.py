"""The one place that takes in labelled data: pandas, polars and dicts of columns.

Labels are used or the input is refused; they are never ignored. Neither pandas nor polars is
imported to read data, since a user who holds one of their objects has imported them already.
"""

from lib.labelled.columns import (
    as_factor,
    by_name,
    has_columns,
    is_categorical,
    named_columns,
    precision,
)
from lib.labelled.counts import by_category, require_names, with_row_labels
from lib.labelled.missing import NanPolicy, check_missing, complete_rows, left_out
from lib.labelled.observations import require_observations
from lib.labelled.rows import align, align_cells, require_same_order
