import json
import subprocess
import sys

import pytest

pytest.importorskip("pygls")


@pytest.mark.parametrize(("methods", "status"), [(["shutdown", "exit"], 0), (["exit"], 1), ([], 1)])
def test_the_status_tells_whether_the_editor_shut_it_down(methods, status):
    messages = [{"id": 1, "method": "initialize", "params": {"processId": None, "rootUri": None, "capabilities": {}}}]
    messages += [{"method": method} | ({"id": 2} if method == "shutdown" else {}) for method in methods]
    bodies = (json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages)
    talk = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    done = subprocess.run([sys.executable, "-m", "rulenerc", "lsp"], input=talk, capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (status, b"")
