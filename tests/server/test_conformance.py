"""What LSP 3.17 asks of a server, as plain JSON from a client that declares nothing."""

import json
import subprocess

import pytest

from tests.server.editor import SERVER

NOT_INITIALIZED, INVALID_REQUEST = -32002, -32600
FILE = {"textDocument": {"uri": "untitled:a"}}
SOURCE = "task t(?a: x, ?b: x)\n+ {a\n? b\nplan p:\n  t("


class Client:
    def __init__(self, process):
        self.process, self.unasked = process, []

    def notify(self, method, params=None, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method, params=None):
        self.notify(method, params, id=method)
        while (message := self.read()).get("id") != method:
            self.unasked.append(message)
        return message["error"]["code"] if "error" in message else message["result"]

    def read(self):
        length = int(self.process.stdout.readline().split()[1])
        while self.process.stdout.readline().strip():
            pass
        return json.loads(self.process.stdout.read(length))

    def begin(self, **capabilities):
        found = self.ask("initialize", {"processId": None, "capabilities": capabilities})
        document = {"uri": "untitled:a", "languageId": "lore", "version": 7, "text": SOURCE}
        self.notify("textDocument/didOpen", {"textDocument": document})
        return found["capabilities"]

    def actions(self, line):
        here = {"start": {"line": line, "character": 0}, "end": {"line": line, "character": 0}}
        params = {**FILE, "range": here, "context": {"diagnostics": []}}
        return self.ask("textDocument/codeAction", params)

    def exit(self):
        self.notify("exit")
        return self.process.wait(60)


@pytest.fixture
def client():
    with subprocess.Popen(SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Client(process)
        process.kill()


def test_a_client_gets_only_what_it_declares_and_only_between_initialize_and_shutdown(client):
    assert client.ask("textDocument/documentSymbol", FILE) == NOT_INITIALIZED
    assert client.begin()["codeActionProvider"] is True
    assert client.ask("initialize", {"processId": None, "capabilities": {}}) == INVALID_REQUEST

    [symbol, *_] = client.ask("textDocument/documentSymbol", FILE)
    assert symbol.keys() == {"name", "kind", "location"}
    helped = client.ask(
        "textDocument/signatureHelp", {**FILE, "position": {"line": 4, "character": 4}}
    )
    assert "null" not in json.dumps(helped)
    assert helped["signatures"][0]["parameters"] == [{"label": "?a: x"}, {"label": "?b: x"}]
    assert client.actions(1) == client.actions(2) == client.ask("textDocument/codeLens", FILE) == []
    label = {"command": "tracelore.label", "arguments": ["untitled:a", 2, "+"]}
    client.ask("workspace/executeCommand", label)

    assert client.ask("shutdown") is None
    assert client.ask("textDocument/documentSymbol", FILE) == INVALID_REQUEST
    assert client.exit() == 0
    assert not [message for message in client.unasked if "id" in message]


def test_fixes_as_commands_a_closed_file_and_an_exit_without_shutdown(client):
    client.begin(workspace={"applyEdit": True, "workspaceEdit": {"documentChanges": True}})
    [fix] = client.actions(1)
    assert fix["title"] == 'Add "}"' and isinstance(fix["command"], str)
    client.ask("workspace/executeCommand", fix)
    while not (asked := [m for m in client.unasked if m["method"] == "workspace/applyEdit"]):
        client.unasked.append(client.read())
    [change] = asked[0]["params"]["edit"]["documentChanges"]
    assert (change["textDocument"]["version"], change["edits"][0]["newText"]) == (7, "}")

    client.notify("textDocument/didClose", FILE)
    reverted = {
        "textDocument": {"uri": "untitled:a", "version": 8},
        "contentChanges": [{"text": ""}],
    }
    client.notify("textDocument/didChange", reverted)
    assert client.ask("textDocument/foldingRange", FILE) is None
    assert not [m for m in client.unasked if m["method"] == "window/showMessage"]
    assert client.exit() == 1


@pytest.mark.parametrize("exits", [False, True])
def test_the_server_ends_if_the_editor_leaves_while_a_worker_starts(client, exits):
    client.notify("initialize", {"processId": None, "capabilities": {}}, id=1)
    if exits:
        client.notify("exit")
    client.process.stdin.close()
    assert client.process.wait(20) in (0, 1)
