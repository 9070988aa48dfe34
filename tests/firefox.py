"""Drives the Firefox on PATH through Marionette, its own protocol: Playwright needs a patched build."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import takewhile

import pytest

PREFERENCES = {
    "marionette.port": 0,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "browser.newtab.preload": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.manage-offline-status": False,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    # Firefox maps *.localhost to loopback itself. Any other host goes to a proxy that refuses.
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
}
START_SECONDS = 180


class Firefox:
    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self.receive()
        self.home = self.call("WebDriver:NewSession") and self.call("WebDriver:GetWindowHandle")

    def receive(self):
        length = b"".join(takewhile(bytes.isdigit, iter(lambda: self.stream.read(1), None)))
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result.get("value", result) if isinstance(result, dict) else result

    def new_page(self):
        self.call("WebDriver:SwitchToWindow", handle=self.home, focus=False)
        return Tab(self, self.call("WebDriver:NewWindow", type="tab")["handle"])

    def close_pages(self):
        for handle in set(self.call("WebDriver:GetWindowHandles")) - {self.home}:
            Tab(self, handle).close()


class Tab:
    """The few methods of Playwright's page that the tests for both browsers use."""

    def __init__(self, firefox, handle):
        self.context, self.handle = firefox, handle

    def call(self, command, **parameters):
        self.context.call("WebDriver:SwitchToWindow", handle=self.handle)
        return self.context.call(command, **parameters)

    def goto(self, url):
        self.call("WebDriver:Navigate", url=url)

    def evaluate(self, script):
        return self.call("WebDriver:ExecuteScript", script="return window.eval(arguments[0])", args=[script])

    def close(self):
        self.call("WebDriver:CloseWindow")


@contextmanager
def running_firefox(profile):
    executable = (
        shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Firefox is not on PATH")
    )
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        ports = {f"network.proxy.{scheme}_port": proxy.getsockname()[1] for scheme in ("http", "ssl")}
        lines = (
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in (PREFERENCES | ports).items()
        )
        (profile / "user.js").write_text("".join(lines))
        process = subprocess.Popen(
            [executable, "--headless", "--marionette", "--no-remote", "--profile", profile],
            env=os.environ | {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            with socket.create_connection(("127.0.0.1", marionette_port(profile, process))) as connection:
                yield Firefox(connection)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def marionette_port(profile, process):
    file, deadline = profile / "MarionetteActivePort", time.monotonic() + START_SECONDS
    while not (file.exists() and file.read_text()):
        assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
        time.sleep(0.1)
    return int(file.read_text())
