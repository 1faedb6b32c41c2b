from contextlib import closing

import pytest

from support.azure_server import KEY, AzureServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("TOOLSCREEN_AZURE_CONTENT_SAFETY_KEY", KEY)
    monkeypatch.setenv("TOOLSCREEN_AZURE_LANGUAGE_KEY", KEY)
    monkeypatch.setattr("toolscreen_detectors.azure.service.FIRST_PAUSE_S", 0.001)
    with closing(AzureServer()) as running:
        yield running
