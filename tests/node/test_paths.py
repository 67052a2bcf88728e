import pytest

from node.files import serving
from node.folders import paths


@pytest.mark.parametrize("is_gone", [paths.is_gone, serving.is_gone])
def test_a_path_that_cannot_be_looked_at_is_not_gone(tmp_path, is_gone):
    (tmp_path / "loop").symlink_to(tmp_path / "loop")  # fails for root too, as a lack of permission would not

    assert not is_gone(str(tmp_path / "loop/inside"))
    assert not is_gone(str(tmp_path))
    assert is_gone(str(tmp_path / "absent/inside"))
