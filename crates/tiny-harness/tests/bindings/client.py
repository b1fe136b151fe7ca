"""Uses each task operation through the official Python client, and prints what it saw."""

import asyncio
import json
import sys
import uuid

import httpx
from a2a import types
from a2a.client import ClientConfig, create_client
from a2a.utils.errors import A2AError


def request(text, task_id=""):
    parts = [types.Part(text=text)]
    message = types.Message(message_id=str(uuid.uuid4()), role="ROLE_USER", parts=parts, task_id=task_id)
    return types.SendMessageRequest(message=message)


async def error_of(call):
    try:
        await call
    except A2AError as error:
        return type(error).__name__


async def main(url, binding):
    http = httpx.AsyncClient(headers={"x-participant-id": "alice"}, timeout=60, trust_env=False)
    blocking, client = [
        await create_client(url, ClientConfig(httpx_client=http, streaming=streaming, supported_protocol_bindings=[binding]))
        for streaming in (False, True)
    ]
    [task] = [event.task async for event in blocking.send_message(request("Good morning."))]
    watcher = client.subscribe(types.SubscribeToTaskRequest(id=task.id))
    await anext(watcher)
    events = [event async for event in client.send_message(request("When?", task.id))]
    stored = await client.get_task(types.GetTaskRequest(id=task.id, history_length=2))
    cancel = types.CancelTaskRequest(id=task.id)
    await client.cancel_task(cancel)
    watched = [event async for event in watcher]
    return {
        "answer": task.status.message.parts[0].text,
        "chunks": [part.text for event in events for part in event.artifact_update.artifact.parts],
        "history": [message.parts[0].text for message in stored.history],
        "listed": (await client.list_tasks(types.ListTasksRequest())).total_size,
        "watched": types.TaskState.Name(watched[-1].status_update.status.state),
        "errors": [
            await error_of(client.cancel_task(cancel)),
            await error_of(client.get_task(types.GetTaskRequest(id="no-such-task"))),
        ],
    }


print(json.dumps(asyncio.run(main(*sys.argv[1:]))))
