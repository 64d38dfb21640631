from datetime import date

import pytest

from vaulttools.recall.periods import named_periods

TODAY = date(2025, 1, 8)  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("what broke on 2024-03-15?", ["2024-03-15 2024-03-15"]),
        ("the call on 3rd June, 2023", ["2023-06-03 2023-06-03"]),
        ("the call on June 3,2023", ["2023-06-03 2023-06-03"]),
        ("the 3rd of June 2023", ["2023-06-03 2023-06-03"]),
        ("01/02/2024", ["2024-01-02 2024-01-02", "2024-02-01 2024-02-01"]),
        ("2024年3月5日の会議", ["2024-03-05 2024-03-05"]),
        ("firings in Feb 2024", ["2024-02-01 2024-02-29"]),
        ("2023-12", ["2023-12-01 2023-12-31"]),
        ("taxes 2022", ["2022-01-01 2022-12-31"]),
        ("Yesterday", ["2025-01-07 2025-01-07"]),
        ("last week", ["2024-12-30 2025-01-05"]),
        ("last month", ["2024-12-01 2024-12-31"]),
        ("this year", ["2025-01-01 2025-12-31"]),
        ("may I march to port 20245", []),
    ],
)
def test_a_query_names_its_periods(text, expected):
    assert [f"{period.first} {period.last}" for period in named_periods(text, TODAY)] == expected


def test_a_month_without_a_year_is_that_month_of_any_year():
    periods = named_periods("the trip in July", TODAY)

    assert {period.first.month for period in periods} == {7}
    assert {2019, 2024} <= {period.first.year for period in periods}
