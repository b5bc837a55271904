import pytest


@pytest.fixture(params=[30, 60, 240])
def fps(request):
    return request.param
