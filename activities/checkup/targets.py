"""Takes each target as far towards a send as can be gone without making one."""

import asyncio

from activities import sending
from activities.targets import open_target
from briefing.checkup import Finding, fault, ok
from briefing.failure import BadInput
from briefing.policy import Policy
from briefing.policy.targets import TargetSettings
from store.workspace import Workspace


async def check_targets(workspace: Workspace, domain: str, policy: Policy) -> list[Finding]:
    return list(await asyncio.gather(*(_check(workspace, domain, target) for target in policy.targets)))


async def _check(workspace: Workspace, domain: str, settings: TargetSettings) -> Finding:
    subject, stored = f"{domain} {settings.id}", settings.model_dump(mode="json")
    try:
        # A check may be a read and then a trial of writing, each with the target's own timeout.
        async with asyncio.timeout(3 * settings.timeout_seconds):
            target = await asyncio.to_thread(open_target, stored, workspace, domain)
            return ok("targets", subject, await target.check())
    except BadInput as error:
        detail = str(error)
    except TimeoutError:
        detail = "it did not answer in time"
    except Exception as error:
        detail = f"the check broke off with {sending.noted(error)}"
    fix = f"Put that right at the target, or under its id in domains/{domain}/policy.yaml."
    if variables := [str(name) for key, name in stored.items() if key.endswith("_env") and name]:
        fix += f" The publishing worker reads {' and '.join(variables)}: restart it after a change."
    return fault("targets", subject, detail, fix)
