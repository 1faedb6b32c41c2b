"""Whether a worker is ready, and whether a restart could help it."""

import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolscreen.worker.membership import Membership

HUNG_FACTOR = 10  # one call to a detector, for the largest result, may rightly take minutes


def why_not_ready(membership: "Membership", stuck_after_s: float) -> list[str]:
    problems = [] if membership.joined else ["not a member of the group yet"]
    for lane in membership.lanes:
        if lane.paused:
            problems.append(f"{lane} waits for a failed detector")
        elif not lane.ready:
            problems.append(f"{lane} is not being read")
        elif (stalled_s := time.time() - lane.last_progress) > stuck_after_s:
            problems.append(f"{lane} has not moved for {stalled_s:.0f} s")
    return problems


def why_not_alive(membership: "Membership", stuck_after_s: float) -> list[str]:
    """A partition that keeps trying is alive: no restart brings back Kafka or a detector's service."""
    return [
        f"{lane} has done nothing for {idle_s:.0f} s"
        for lane in membership.lanes
        if not lane.paused
        and (idle_s := time.time() - max(lane.last_progress, lane.last_try)) > HUNG_FACTOR * stuck_after_s
    ]
