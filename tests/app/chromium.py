"""The browser that opens the app. It can reach no host but 127.0.0.1."""

import os
import shutil

# The shell draws the same pages, with no window to pay for.
_NAMES = [os.environ.get("CHROMIUM"), "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
PROGRAM = next(filter(None, map(shutil.which, filter(None, _NAMES))), None)


def launch(playwright):
    # Refusing requests with a route would turn the browser's cache off.
    confined = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    return playwright.chromium.launch(executable_path=PROGRAM, args=[*confined, *quiet, "--disable-gpu"])
