"""Handlers for another process. Each call is a line of `calls`, and one hangs while a file `hang-NAME` exists."""

import os
import subprocess
import sys
import time
from pathlib import Path


def _called(name):
    hangs = Path(f"hang-{name}").exists()
    with Path("calls").open("a") as file:
        file.write(f"{name} {os.getpid()}\n")
    print("Handlers may print.")
    if hangs:
        time.sleep(600)


def lookup_order(orderId):
    _called("lookup_order")
    return {"email": "a@example.com", "total": 20.1, "charges": [{"id": "ch_1"}, {"id": "ch_2"}]}


def refund_charge(chargeId):
    _called("refund_charge")
    return {"refundId": "re_1", "amount": 20.1}


def send_email(to, body):
    _called("send_email")
    Path("mail").write_text(body)


def calls():
    """Each as its capability and its process."""
    lines = Path("calls").read_text().splitlines() if Path("calls").exists() else []
    return [(name, int(pid)) for name, pid in map(str.split, lines)]


def called():
    return [name for name, _ in calls()]


def process_in(name):
    """Waits for a call, and gives the id of the process that is making it."""
    for _ in range(6000):
        if pid := dict(calls()).get(name):
            return pid
        time.sleep(0.02)
    raise AssertionError(f"{name} was never called.")


def plandesk(*arguments):
    root = str(Path(__file__).parents[2])
    command = [sys.executable, "-c", "from workbench.cli import main; main()", *arguments]
    return subprocess.Popen(command, env=os.environ | {"PYTHONPATH": root}, stdout=subprocess.PIPE, text=True)
