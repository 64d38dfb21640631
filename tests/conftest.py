"""Real folders, real git and the real command."""

import os
import time

import pytest
from support import Folder


@pytest.fixture(autouse=True)
def _own_state(tmp_path_factory, monkeypatch):
    state = tmp_path_factory.mktemp("state")
    for name in [name for name in os.environ if name.startswith("VAULTTOOLS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("VAULTTOOLS_CACHE_DIR", str(state / "cache"))
    monkeypatch.setenv("VAULTTOOLS_CONFIG_DIR", str(state / "config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(state / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (state / "gitconfig").write_text("[user]\nname = Owner\nemail = owner@example.org\n[init]\ndefaultBranch = main\n")


@pytest.fixture(params=["XXX+8", "XXX-13"])
def _west_and_east_of_greenwich(request):
    if not hasattr(time, "tzset"):
        pytest.skip("no tzset")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def make_vault(tmp_path_factory):
    """make_vault({"Kiln.md": "text or bytes"}, git=True) commits the files too."""

    def make(files=None, *, git=False, days_ago=0):
        vault = Folder(tmp_path_factory.mktemp("vault").resolve())
        vault.write(files or {}, days_ago=days_ago)
        if git:
            vault.git("init", "-q")
            vault.commit(days_ago=days_ago)
        return vault

    return make
