"""Drive the system's Firefox over WebDriver BiDi. Playwright needs a build of its own."""

import itertools
import json
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

SECONDS = 120


def find_firefox():
    return next(filter(None, map(shutil.which, ["firefox-esr", "firefox"])), None)


@contextmanager
def firefox(folder):
    """A tab in a new profile. Downloads go to `folder`."""
    profile = folder / "profile"
    profile.mkdir()
    preferences = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [find_firefox(), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        announced = profile / "WebDriverBiDiServer.json"
        server = json.loads(until(lambda: announced.exists() and announced.read_text(), "Firefox to start"))
        with connect(f"ws://{server['ws_host']}:{server['ws_port']}/session", proxy=None, max_size=None) as socket:
            yield Tab(socket)
    finally:
        process.terminate()
        process.wait()


def until(find, what):
    deadline = time.monotonic() + SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, f"waited too long for {what}"
        time.sleep(0.2)
    return found


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers = socket, itertools.count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=self.context, viewport={"width": 1280, "height": 1800})

    def send(self, method, **parameters):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": parameters}))
        answer = json.loads(self.socket.recv(SECONDS))
        assert answer["type"] == "success", answer
        return answer["result"]

    def wait_for(self, expression):
        """Its value, once it has one and the app is idle."""
        idle = """document.querySelector('[data-test-script-state="notRunning"]')
            && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""

        def evaluate():
            target = {"context": self.context}
            script = f"({idle} && {expression}) || null"
            result = self.send("script.evaluate", expression=script, target=target, awaitPromise=False)["result"]
            return result["type"] != "null" and result

        return until(evaluate, expression)

    def open(self, address):
        self.send("browsingContext.navigate", context=self.context, url=address, wait="complete")
        return self

    def sees(self, text):
        self.wait_for(f"document.querySelector('[data-testid=stMain]')?.innerText.includes({json.dumps(text)})")
        return self

    def click(self, selector, text=""):
        every = f"[...document.querySelectorAll({json.dumps(selector)})]"
        found = self.wait_for(f"{every}.find(each => each.textContent.includes({json.dumps(text)}))")
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": found}}
        actions = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self.send("input.performActions", context=self.context, actions=[mouse])
        return self

    def upload(self, zone, path):
        box = self.wait_for(f"document.querySelectorAll('[data-testid=stFileUploaderDropzoneInput]')[{zone}]")
        self.send("input.setFiles", context=self.context, element=box, files=[str(path)])
        return self.sees(path.name)
