# Written by `tagtide serve --yaml`, for those with their own Prefect server and workers:
#   prefect work-pool create local --type process
#   TAGTIDE_WORKSPACE=/full/path/to/workspace prefect deploy --all
#   prefect worker start --pool local
name: tagtide
pull: []
deployments:
- name: hourly
  entrypoint: tagtide.flows.hourly:hourly
  parameters:
    workspace: '{{ $TAGTIDE_WORKSPACE }}'
  schedules:
  - slug: hourly
    cron: 0 * * * *
    timezone: UTC
    parameters:
      whole_hour: true
  work_pool:
    name: local
- name: daily
  entrypoint: tagtide.flows.daily:daily
  parameters:
    workspace: '{{ $TAGTIDE_WORKSPACE }}'
  schedules:
  - slug: daily
    cron: 10 0 * * *
    timezone: UTC
  work_pool:
    name: local
