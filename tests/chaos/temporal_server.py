"""A Temporal server that can be killed and started again on the same port and state."""

import random
import uuid
from contextlib import ExitStack, asynccontextmanager

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.contrib.pydantic import pydantic_data_converter

from nightdesk.temporal.embedded import server
from nightdesk.temporal.sdk_runtime import sdk_runtime

# Below the ports that the system hands out, or something else might be given this one during a restart.
_PORTS = range(15_000, 30_000)


class TemporalServer:
    def __init__(self, program, folder):
        self._program, self._folder, self._process, self._starts = program, folder, ExitStack(), 0
        (self._port,) = server.free_ports(random.choice(_PORTS))
        self.address = f"{server.HOST}:{self._port}"
        self.up = False

    @asynccontextmanager
    async def running(self):
        with self._process:
            await self.start()
            self.client = await Client.connect(
                self.address, data_converter=pydantic_data_converter, runtime=sdk_runtime()
            )
            yield self

    async def start(self):
        self._starts += 1
        running = self._process.enter_context(server.started(self._program, self._folder, self._port))
        assert running.port == self._port, f"something else has taken Temporal's port, {self._port}"
        await running.ready()
        running.log.rename(running.log.with_name(f"temporal-{self._starts}.log"))
        self.up = True

    def kill(self):
        self.up = False
        self._process.close()

    async def reset_if_running(self, workflow_id, dice):
        """To any of its workflow tasks. Temporal applies the later signals again."""
        events = (await self.client.get_workflow_handle(workflow_id).fetch_history()).events
        points = [each.event_id for each in events if each.HasField("workflow_task_completed_event_attributes")]
        described = await self.client.get_workflow_handle(workflow_id).describe()
        if not points or described.status is not WorkflowExecutionStatus.RUNNING:
            return False
        request = ResetWorkflowExecutionRequest(
            namespace=self.client.namespace,
            workflow_execution=WorkflowExecution(workflow_id=workflow_id, run_id=described.run_id),
            workflow_task_finish_event_id=dice.choice(points),
            reason="chaos",
            request_id=str(uuid.uuid4()),
        )
        await self.client.workflow_service.reset_workflow_execution(request)
        return True
