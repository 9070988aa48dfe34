"""What `docker compose up` runs: the tests' deployment, with the collector and a page to click on.

Usage: python -m tests.aws.playground ENDPOINT OWN_HOST [LISTEN_ADDRESS]
"""

import shutil
import signal
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from newstrail_core.deployment import PYTHON
from newstrail_storage.redshift.redshift_loading import backlog
from tests.aws.deployment import deployed

COLLECTOR_PORT, PAGE_PORT = 8000, 8080
LOAD_SECONDS = 3
PAGES = Path(__file__).with_name("sample_site")


def main(endpoint, own_host, listen="127.0.0.1"):
    pages = partial(SimpleHTTPRequestHandler, directory=PAGES)
    with (
        tempfile.TemporaryDirectory() as folder,
        deployed("localstack", endpoint, Path(folder), own_host) as aws,
        aws.collector(shutil.which(f"python{PYTHON}"), listen, COLLECTOR_PORT),
        ThreadingHTTPServer((listen, PAGE_PORT), pages) as site,
    ):
        threading.Thread(target=site.serve_forever, daemon=True).start()
        print(f"Open http://localhost:{PAGE_PORT}. Loads into {aws.data} are shown here.", flush=True)
        while True:
            time.sleep(LOAD_SECONDS)
            if backlog(aws.platform).records:
                print(aws.load(), flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    main(*sys.argv[1:])
