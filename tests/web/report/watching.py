"""Watches a browser tab for what a self-contained page must not do."""

from contextlib import contextmanager

MARKUP = '<img src="http://127.0.0.1:9/x" onerror="window.ran=1"></script><script>window.ran=1</script>'


@contextmanager
def watched(page, own_prefix):
    """Fails on any console message, on a request beyond `own_prefix`, and if `MARKUP` came alive."""
    messages, requests = [], []
    page.on("console", lambda message: messages.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    yield
    assert messages == []
    assert [url for url in requests if not url.startswith((own_prefix, "blob:", "data:"))] == []
    assert page.evaluate("() => window.ran") is None
    assert page.locator("img").count() == 0


def overflows(page):
    return page.evaluate("() => document.documentElement.scrollWidth > innerWidth")
