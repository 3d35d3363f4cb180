"""A subject that misbehaves on demand: the response's name says how. It answers with its pid."""

import json
import os
import subprocess
import sys
import time

SLEEPER = [sys.executable, "-c", "import time; time.sleep(600)"]


def say(**message):
    print(json.dumps(message), flush=True)


def leave_descendants():
    pids = [subprocess.Popen(SLEEPER, start_new_session=own).pid for own in (False, True)]
    with open(sys.argv[1], "w") as file:
        json.dump([os.getpid(), *pids], file)


def crash_leaving_a_child():
    with open(sys.argv[1], "w") as file:
        json.dump([subprocess.Popen(SLEEPER).pid], file)
    os._exit(3)


def forever(stream, text):
    while True:
        stream.write(text)


BEFORE = {
    "exit": lambda: sys.exit("out of cheese"),
    "killed": lambda: os.kill(os.getpid(), 9),
    "hang": lambda: time.sleep(600),
    "closes": lambda: (os.close(1), time.sleep(600)),
    "floods lines": lambda: forever(sys.stdout, "chatter\n"),
    "floods one line": lambda: forever(sys.stdout, "x" * 2**16),
    "floods errors": lambda: forever(sys.stderr, "x" * 2**16),
    "loud errors": lambda: sys.stderr.write("x" * 2**22),
    "prints first": lambda: print("iteration 1\n{}\n[1]", flush=True),
    "answers twice": lambda: say(status="ok", edf=0),
    "hangs with descendants": lambda: (leave_descendants(), time.sleep(600)),
    "has descendants": leave_descendants,
    "crashes with a child": crash_leaving_a_child,
}
INSTEAD = {"garbage": b"\xff\xfe not JSON\n", "truncated": b'{"status": "ok", "edf"\n'}
AFTER = {"prints late": lambda: (time.sleep(0.2), print("done")), "exits after": sys.exit}

if "slow" in sys.argv:
    print("Welcome", file=sys.stderr)
    time.sleep(1)
if "banner" in sys.argv:
    print("Welcome")
for request in map(json.loads, sys.stdin):
    if request["op"] == "describe":
        say(name="fake", version="1")
        continue
    how = request["problem"]["response"]
    BEFORE.get(how, int)()
    if how in INSTEAD:
        os.write(1, INSTEAD[how])
    else:
        say(status="ok", edf=os.getpid())
    AFTER.get(how, int)()
