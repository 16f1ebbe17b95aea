import json

import numpy as np

from mgs.dataset import Row
from mgs.folders import to_json
from mgs.labels import LABELS
from mgs.train.figures import metric_tables
from mgs.train.metrics import classification


def test_a_label_without_test_rows_is_not_shown_as_scoring_zero():
    rows = [Row("", "", LABELS[truth], "", "", str(i)) for i, truth in enumerate([0, 0, 1, 1])]
    test = json.loads(to_json(classification(rows, LABELS, np.eye(len(LABELS))[[0, 0, 1, 5]])))
    _, classes, matrix = metric_tables({"data": {"name": "rows"}, "test": test})
    assert [row[:2] for row in classes.rows] == [(LABELS[0], 2), (LABELS[1], 2)]
    assert matrix.header == ("", "0", "1", "5")
    assert [row[1:] for row in matrix.rows] == [(2, 0, 0), (0, 1, 1), (0, 0, 0)]
