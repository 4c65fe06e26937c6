"""What may be said of a URL, which can hold a password anywhere that it fails to parse."""

import re
from urllib.parse import urlsplit

_SCHEME = re.compile(r"\s*([A-Za-z][A-Za-z0-9+.-]{1,30})://")
_ADDRESS = re.compile(r"\s*[A-Za-z][\w+.-]+:/|\s*PG:|.*://|.*\bpassword\s*=", re.IGNORECASE | re.DOTALL)
# Up to the last @ of the line, since a password can hold @, / and spaces. A path loses the second slash.
# The example in our own advice is left readable.
_LOGIN = re.compile(r"(\b[A-Za-z][A-Za-z0-9+.-]{1,30}:/{1,2})(?!user:password@host:)[^\s:@/]{0,200}:.*@")
_LOGIN_WITHOUT_SCHEME = re.compile(r"(?<![\w./:-])[\w.-]{1,64}:(?!/)\S{1,200}@(?=[\w.-]+[:/])")
_KEYWORD = re.compile(
    r"((?:password|pwd|secret|token|signature)\s*=\s*)(?:'(?:\\.|[^'])*'|\S+)", re.IGNORECASE
)


def is_url(text: str) -> bool:
    """Whether it is a URL, even one that has lost a slash, or a database's connection string."""
    return _ADDRESS.match(text) is not None


def label(url: str) -> str:
    """`scheme://host:port/path`, with no login or query. Of a URL that is in any doubt, only the scheme."""
    scheme = _SCHEME.match(url)
    if not scheme:
        return "a malformed URL"
    try:
        parts = urlsplit(url.strip())
        port = f":{parts.port}" if parts.port else ""
    except ValueError:
        return f"{scheme[1]}://***"
    # An @ past the host means that a / ? or # in the password has ended the login early.
    if not parts.hostname or url.count("@") != parts.netloc.count("@"):
        return f"{scheme[1]}://***"
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return f"{parts.scheme}://{host}{port}{parts.path}"


def without_passwords(text: str) -> str:
    """`text` with its logins masked. This is for messages that a library wrote; ours are built from `label`."""
    text = _LOGIN_WITHOUT_SCHEME.sub("***@", _LOGIN.sub(r"\1***@", text))
    return _KEYWORD.sub(r"\1***", text)
