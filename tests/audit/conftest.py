import pytest
from month import Month


@pytest.fixture
def month(cli, tmp_path):
    return Month(cli, tmp_path)
