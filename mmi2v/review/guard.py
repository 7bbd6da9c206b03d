"""Lets in only the person who has the printed link, and only from the page itself."""

import secrets
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from werkzeug import Request, Response

Application = Callable[[dict, Callable], Iterable[bytes]]

# Any port is fine, since an SSH tunnel may have another at its near end.
_OWN_HOSTS = ('127.0.0.1', 'localhost', '::1')
HEADERS = {
    'Content-Security-Policy': (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    'Cross-Origin-Resource-Policy': 'same-origin',
    'Referrer-Policy': 'same-origin',
    'X-Content-Type-Options': 'nosniff',
}


def guarded(application: Application, token: str) -> Application:
    """The ``application``, under ``/token/``.

    The token is in the path, and not in a cookie, which would go to every port of this machine.
    """

    def guard(environ: dict, start_response: Callable) -> Iterable[bytes]:
        offered, _, rest = environ['PATH_INFO'].lstrip('/').partition('/')
        if not _is_from_here(Request(environ)):
            refusal = 'This page answers only its own requests, at 127.0.0.1 or localhost.'
        elif not secrets.compare_digest(offered.encode(), token.encode()):
            refusal = 'Open the link that `mmi2v review` printed. It is new at every start.'
        else:
            inside = dict(SCRIPT_NAME=f'/{token}', PATH_INFO=f'/{rest}')
            return application(environ | inside, start_response)
        return Response(refusal, 403, HEADERS, mimetype='text/plain')(environ, start_response)

    return guard


def _is_from_here(request: Request) -> bool:
    host = request.headers.get('Host', '')
    try:
        is_own_host = urlsplit(f'//{host}').hostname in _OWN_HOSTS
    except ValueError:
        return False
    is_own_origin = request.origin in (None, f'http://{host}')
    is_own_site = request.headers.get('Sec-Fetch-Site') in (None, 'none', 'same-origin')
    # The printed link may be clicked in a terminal that is itself a web page.
    is_link = request.method == 'GET' and request.headers.get('Sec-Fetch-Dest') == 'document'
    return is_own_host and is_own_origin and (is_own_site or is_link)
