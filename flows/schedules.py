"""The one definition of the two deployments, for `serve` and for `prefect.yaml`."""

from typing import Any

import yaml

_HEADER = """\
# Written by `tagtide serve --yaml`, for those with their own Prefect server and workers:
#   prefect work-pool create local --type process
#   TAGTIDE_WORKSPACE=/full/path/to/workspace prefect deploy --all
#   prefect worker start --pool local
"""
FROM_ENVIRONMENT = "{{ $TAGTIDE_WORKSPACE }}"


def deployments(workspace: str, time_zone: str = "UTC") -> list[dict[str, Any]]:
    """Neither has a concurrency limit: a server restart would crash the run that holds it."""
    return [
        {
            "name": "hourly",
            "entrypoint": "tagtide.flows.hourly:hourly",
            "parameters": {"workspace": workspace},
            "schedules": [
                {
                    "slug": "hourly",
                    "cron": "0 * * * *",
                    "timezone": "UTC",
                    "parameters": {"whole_hour": True},
                }
            ],
        },
        {
            "name": "daily",
            "entrypoint": "tagtide.flows.daily:daily",
            "parameters": {"workspace": workspace},
            "schedules": [{"slug": "daily", "cron": "10 0 * * *", "timezone": time_zone}],
        },
    ]


def prefect_yaml(workspace: str = FROM_ENVIRONMENT, time_zone: str = "UTC") -> str:
    pooled = [d | {"work_pool": {"name": "local"}} for d in deployments(workspace, time_zone)]
    # With no `pull` steps at all, Prefect would store the path of the folder that deploys.
    project = {"name": "tagtide", "pull": [], "deployments": pooled}
    return _HEADER + yaml.safe_dump(project, sort_keys=False)
