"""The frame of an HTML file that runs no script and fetches nothing."""

from html import escape

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def web_page(title: str, body: str) -> bytes:
    """`title` is plain text. `body` is HTML, with its own styles."""
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title></head>\n<body>{body}</body></html>\n"
    ).encode()


def body_of(page: bytes) -> str:
    """What `web_page` was given, for placing in another page."""
    return page.decode().partition("<body>")[2].rpartition("</body>")[0]
