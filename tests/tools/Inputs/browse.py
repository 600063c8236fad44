"""Opens a page in Chromium, and prints what a reader sees there, for FileCheck."""

import argparse
import base64
import fcntl
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
]
MOST_SECONDS = 600


class Browser:
    """One tab, driven through the DevTools protocol on descriptors 3 and 4."""

    def __init__(self, profile):
        (commands, self.commands), (self.replies, replies) = os.pipe(), os.pipe()

        def connect():
            # By way of high numbers, since either may be 3 or 4 already.
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, replies)]
            for number, end in enumerate(ends, 3):
                os.dup2(end, number)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.log = Path(profile, "log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["chromium", *FLAGS, *as_root, f"--user-data-dir={profile}"],
                env=os.environ | {"HOME": profile},
                preexec_fn=connect,
                close_fds=False,
                stdout=log,
                stderr=log,
            )
        os.close(commands)
        os.close(replies)
        self.unread, self.events, self.tab = b"", [], {}

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.replies, 1 << 20)
            if not more:
                raise SystemExit(f"Chromium ended:\n{self.log.read_text()}")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        command = {"id": 1, "method": method, "params": params, **self.tab}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while "id" not in (message := self.receive()):
            self.events.append(message)
        if "error" in message or "exceptionDetails" in message["result"]:
            raise SystemExit(f"{method} failed: {message}")
        return message["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, url, width, scheme):
        target = self.call("Target.createTarget", url="about:blank")
        self.tab = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=1000,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.call(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        self.call("Page.navigate", url=url)
        while not self.heard("Page.loadEventFired"):
            self.events.append(self.receive())

    def close(self):
        """Chromium ends when its pipe does."""
        os.close(self.commands)
        self.process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--width", type=int, default=1400)
    parser.add_argument("--scheme", choices=["light", "dark"], default="light")
    parser.add_argument("--screenshot", type=Path, help="a PNG file to write")
    arguments = parser.parse_args()
    url = arguments.page.resolve().as_uri()
    script = Path(__file__).with_name("describe-page.js").read_text()

    signal.alarm(MOST_SECONDS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            browser.open(url, arguments.width, arguments.scheme)
            if arguments.screenshot:
                picture = browser.call("Page.captureScreenshot", captureBeyondViewport=True)
                arguments.screenshot.write_bytes(base64.b64decode(picture["data"]))
            print(browser.call("Runtime.evaluate", expression=script)["result"]["value"])
        finally:
            browser.close()
    for sent in browser.heard("Network.requestWillBeSent"):
        if sent["request"]["url"] != url:
            print("problem: it asks for", sent["request"]["url"])
    for logged in browser.heard("Log.entryAdded"):
        print("problem:", logged["entry"]["text"])


main()
