import gc
import os
import subprocess
import sys

collect_ignore = ["readers"]  # they need other programs: scripts/readers runs them

# The screen goes when its standard input closes, which is when this process has ended and Qt has let go.
OWN_SCREEN = (
    "exec 3<&0; (Xvfb -displayfd 1 -screen 0 1600x1000x24 -nolisten tcp -noreset & read _ <&3; kill $!) &"
)


def pytest_configure(config):
    cache = config.rootpath / ".pytest_cache" / "user"
    cache.mkdir(parents=True, exist_ok=True)  # or Mesa complains
    os.environ["XDG_CACHE_HOME"] = str(cache)
    gc.set_threshold(50_000, 20, 20)  # tracing makes millions of objects, and hardly a cycle
    # An X screen has one keyboard focus, so workers that run side by side each get a screen.
    if sys.platform == "linux" and "PYTEST_XDIST_WORKER" in os.environ:
        lifeline, _never_closed = os.pipe()
        with subprocess.Popen(
            OWN_SCREEN,
            shell=True,
            stdin=lifeline,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as launch:
            os.environ["DISPLAY"] = f":{int(launch.stdout.readline())}"
