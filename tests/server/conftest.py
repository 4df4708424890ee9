import pytest_asyncio

from tests.server.editor import editing


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared():
    async with editing({"multiline": "notification"}) as editor:
        yield editor


@pytest_asyncio.fixture(loop_scope="module")
async def editor(shared):
    yield shared
    shared.close()
    assert not [message for message in shared.messages if "Error" in message]
